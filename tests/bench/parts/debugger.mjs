// A debugger step beside bare pldbgapi calls, and coverage beside the same tests without probes.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import fs from 'node:fs';
import readline from 'node:readline';

import { postgresPrograms, startPostgres } from '../../support/databases.mjs';
import { root } from '../../support/system.mjs';
import { run } from '../../support/trestle.mjs';
import { interleave, report, timed } from '../measure.mjs';
import { openWorkbench } from './workbench.mjs';

const routines = `
  CREATE EXTENSION pldbgapi;
  DROP FUNCTION lend_ut.test_no_plan, lend_ut.test_wrong_on_purpose, lend_ut.test_raises_on_purpose;
  CREATE FUNCTION count_to(n integer) RETURNS integer LANGUAGE plpgsql AS $$
  DECLARE total integer := 0;
  BEGIN
    FOR i IN 1..n LOOP
      total := total + 1;
    END LOOP;
    RETURN total;
  END $$;`;
const loopTest = (turns) => `CREATE FUNCTION test_${turns}() RETURNS SETOF text LANGUAGE sql AS $$
  SELECT plan(1) UNION ALL SELECT is(count_to(${turns}), ${turns}) $$;`;

/** One connection through psql. `ask(sql)` resolves to the lines that it prints. */
function openPsql(env) {
  const child = spawn(`${postgresPrograms}/psql`, ['-XqAt', '-v', 'ON_ERROR_STOP=1'], { env, stdio: ['pipe', 'pipe', 'ignore'] });
  const lines = readline.createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  const send = (sql) => child.stdin.write(`${sql};\n\\echo done\n`);
  async function ask(sql) {
    send(sql);
    const printed = [];
    for (let line; (line = (await lines.next()).value) !== 'done'; printed.push(line)) assert.notEqual(line, undefined, sql);
    return printed;
  }
  return { send, ask, close: () => child.kill() };
}

async function startBareRun(env, oid, sql) {
  const [listener, target] = [openPsql(env), openPsql(env)];
  const [pid] = await target.ask('SELECT pg_backend_pid()');
  // As in src/workbench/debug/debugger.c: a timer of the server's would fail a pending step.
  await listener.ask('SET client_connection_check_interval = 1; SELECT pg_stat_force_next_flush()');
  await listener.ask(fs.readFileSync(`${root}/src/workbench/debug/silence-timers.sql`, 'utf8'));
  const [handle] = await listener.ask('SELECT pldbg_create_listener()');
  await listener.ask(`SELECT pldbg_set_global_breakpoint(${handle}, ${oid}, -1, ${pid})`);
  target.send(sql);
  await listener.ask(`SELECT pldbg_wait_for_target(${handle})`);
  return {
    time: (...calls) => timed(async () => {
      for (const call of calls) assert.ok((await listener.ask(`SELECT * FROM pldbg_${call}(${handle})`)).length > 0);
    }),
    close: () => [listener, target].forEach(({ close }) => close()),
  };
}

async function measureSteps(env, workbench, sessionId, routineOid) {
  const sql = 'SELECT count_to(1000)';
  const bare = await startBareRun(env, routineOid, sql);
  const { debugId } = (await workbench.json('debug_start', { sessionId, routineOid, sql })).data;
  async function step(action) {
    const { text, ms } = await workbench.call('debug_step', { debugId, action });
    assert.equal(JSON.parse(text).data.stack?.[0].line, 5, text);
    return ms;
  }
  const rows = [];
  for (const action of ['over', 'into']) {
    const jobs = [() => step(action), () => bare.time(`step_${action}`, 'get_stack', 'get_variables')];
    const [ours, theirs] = await interleave(jobs, { rounds: 3, burst: 5 });
    rows.push([action, ours, theirs, ours / theirs]);
  }
  report('A debugger step, with its stack and variables', ['Step', 'Trestle, ms', 'pldbgapi, ms', 'Ratio'], rows);
  await workbench.call('debug_close', { debugId });
  bare.close();
}

async function measureCoverage(env, workbench, args, tests, patterns) {
  async function covered() {
    const { text, ms } = await workbench.call('coverage_run', args);
    const { passed, failed } = JSON.parse(text).summary.tests;
    assert.ok(passed >= tests.length && failed === 0);
    return ms;
  }
  // Like a coverage run, this has a new connection, which must compile what it calls.
  const plain = () => timed(async () => {
    const psql = openPsql(env);
    const printed = await psql.ask(tests.map((name) => `BEGIN; SELECT * FROM ${name}(); ROLLBACK`).join(';'));
    assert.doesNotMatch(printed.join('\n'), /^not ok/m);
    psql.close();
  });
  const command = () => timed(() => assert.match(run(['coverage', ...patterns], { env }).stdout, /failed: 0\./));
  const [ours, theirs, byCommand] = await interleave([covered, plain, command], { rounds: 5 });
  return [ours, theirs, ours / theirs, byCommand];
}

export default async function () {
  const postgres = await startPostgres({ settings: { shared_preload_libraries: 'plugin_debugger' } });
  postgres.create('library', 'tests/fixtures/plpgsql.sql');
  postgres.sql(routines + loopTest(10_000) + loopTest(100_000), 'library');
  const oids = (condition) => postgres.sql(`SELECT oid FROM pg_proc WHERE ${condition}`, 'library').split('\n').map(Number);
  const env = postgres.variables('library');
  const workbench = await openWorkbench(env);
  const { id: sessionId } = await workbench.json('session_open', { profileId: 'default' });
  const loop = oids("proname = 'count_to'");

  const fixture = ['lend_ut.test_fine', 'lend_ut.test_sum_days', 'lend_ut.test_tricky', 'lend_it.test_balance', 'lend_it.test_forgive'];
  const rows = [];
  for (const [name, routineOids, tests, [testPattern, routinePattern]] of [
    ['5 tests of 7 routines', oids("pronamespace = 'lend'::regnamespace AND proname <> 'age_loans'"), fixture, ['lend_*.test_*', 'lend.*']],
    ['A loop of 10,000 turns', loop, ['test_10000'], ['test_10000', 'count_to']],
    ['A loop of 100,000 turns', loop, ['test_100000'], ['test_100000', 'count_to']],
  ]) {
    const testOids = oids(`oid = ANY ('{${tests}}'::regproc[])`);
    const patterns = ['--tests', testPattern, '--routines', routinePattern];
    rows.push([name, ...(await measureCoverage(env, workbench, { sessionId, routineOids, testOids }, tests, patterns))]);
  }
  report('A coverage run', ['', 'coverage_run, ms', 'psql without probes, ms', 'Ratio', 'trestle coverage, ms'], rows);
  await measureSteps(env, workbench, sessionId, loop[0]);
  await workbench.close();
  await postgres.stop();
}
