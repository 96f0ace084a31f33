// However a run ends, it leaves no backend and no lock, and its target does not commit.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { modernCall, startRaw } from '../../support/trestle.mjs';
import { startCancellable, startWorkbench, waitForBackends, waitForSleep, wrap } from './client.mjs';
import { debug, env, oid, postgres, sql } from './debugging.mjs';

const asOwner = { ...env, PGUSER: 'author' };

/** Stops after the target's first write, with a breakpoint still ahead of it. */
async function stopAfterWrite(workbench, seconds = 0) {
  const session = await workbench.open();
  const run = await debug(workbench, session, 'write_twice', `SELECT write_twice(${seconds})`);
  await run.step('over');
  await run.breakpoint('write_twice', 5);
  assert.equal(sql("SELECT count(*) FROM pg_locks WHERE relation = 'written'::regclass"), '1');
  return { ...run, session };
}

async function checkUndone(sessions) {
  await waitForBackends(postgres, sessions);
  assert.equal(sql('BEGIN; LOCK written NOWAIT; SELECT count(*) FROM written'), '0');
}

const ends = {
  debug_close: [0, (run) => run.close()],
  'debug_close during a step': [600, async (run, workbench) => {
    const refused = workbench.refuses('debug_step', { debugId: run.debugId, action: 'continue' }, /cancelled or closed/);
    await waitForSleep(postgres);
    await Promise.all([run.close(), refused]);
  }],
  'a cancelled step': [600, async (run) => {
    const cancel = startCancellable((options) => run.step('continue', options));
    await waitForSleep(postgres);
    await cancel();
  }],
  'a step of 15 seconds': [600, async (run, workbench) => {
    const refused = workbench.refuses('debug_step', { debugId: run.debugId, action: 'over' }, /15 seconds.*rolled back/);
    await waitForSleep(postgres);
    await workbench.advanceClock(20 / 60);
    await refused;
  }],
  'five minutes': [0, async (run, workbench) => {
    await workbench.advanceClock(4);
    assert.equal((await run.inspect()).status, 'stopped');
    await workbench.advanceClock(1);
    await checkUndone(1);
    await workbench.refuses('debug_inspect', { debugId: run.debugId }, /closes 5 minutes after/);
  }],
  'a listener that the server ends': [0, async (run) => {
    const others = `${run.session.backendPid}, ${run.entry.targetBackendPid}`;
    sql(`SELECT pg_terminate_backend(pid, 30000) FROM pg_stat_activity WHERE usename = 'author' AND pid NOT IN (${others})`);
    assert.equal((await run.step('continue')).status, 'failed');
  }],
};

for (const [how, [seconds, end]] of Object.entries(ends)) {
  test(how, async (t) => {
    const workbench = await startWorkbench(asOwner, { clock: true });
    t.after(workbench.close);
    const run = await stopAfterWrite(workbench, seconds);
    await end(run, workbench);
    await checkUndone(1);
    assert.equal(await run.session.value('SELECT 1'), '1');
    await run.session.close();
  });
}

test('session_close, and a start of 15 seconds', async (t) => {
  const workbench = await startWorkbench(asOwner, { clock: true });
  t.after(workbench.close);
  await (await stopAfterWrite(workbench)).session.close();
  await checkUndone(0);

  const { sessionId } = await workbench.open();
  const args = { sessionId, routineOid: oid('factorial_of'), sql: 'SELECT write_twice(600), factorial_of(1)' };
  const refused = workbench.refuses('debug_start', args, /15 seconds/);
  await waitForSleep(postgres);
  await workbench.advanceClock(20 / 60);
  await refused;
  await checkUndone(1);
});

const kill = (signal) => (raw) => (raw.child.kill(signal), raw.ended);
for (const [how, end] of Object.entries({ 'the end of input': (raw) => raw.close(), SIGTERM: kill('SIGTERM'), 'kill -9': kill('SIGKILL') })) {
  for (const moment of ['at a stop', 'at a stop with no breakpoint ahead', 'during a step']) {
    test(`${how} ${moment}`, async () => {
      const raw = startRaw(['--workbench'], { env: asOwner });
      let id = 0;
      const workbench = wrap({ call: async (name, args) => (await raw.ask(modernCall(++id, name, args))).result });
      const run = await stopAfterWrite(workbench, moment === 'during a step' ? 600 : 0);
      if (moment.endsWith('ahead')) await run.breakpoint('write_twice', 5, false);
      if (moment === 'during a step') {
        run.step('continue').catch(() => {});
        await waitForSleep(postgres);
      }
      assert.equal(await end(raw), how === 'kill -9' ? 'SIGKILL' : 0);
      await checkUndone(0);
    });
  }
}
