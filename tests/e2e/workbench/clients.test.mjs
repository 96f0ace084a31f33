// The workbench on each transport and in each era: its journey, and what one client owns.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { startPostgres } from '../../support/databases.mjs';
import { waitFor } from '../../support/system.mjs';
import { eras, modernCall, serveHttp, startRaw } from '../../support/trestle.mjs';
import { startCancellable, startWorkbench, waitForBackends, waitForSleep, wrap } from './client.mjs';

const postgres = await startPostgres();
postgres.sql('CREATE TABLE item (id integer)');
const env = postgres.variables();
const time = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z$/;
const sleep = 'SELECT pg_sleep(600)';

async function explainWithoutRepeating(workbench) {
  postgres.sql('DROP SEQUENCE IF EXISTS runs; CREATE SEQUENCE runs');
  const { connections } = await workbench.data('workbench_context');
  assert.deepEqual(connections, [{ id: 'default', label: 'default' }]);
  const session = await workbench.data('session_open', { profileId: connections[0].id });
  const { id: sessionId, backendPid, openedAt } = session;
  const opened = { profileId: 'default', database: 'postgres', openedAsRole: 'postgres', state: 'open', transaction: 'none' };
  assert.deepEqual(session, { id: sessionId, ...opened, backendPid, openedAt, busy: false });

  const cells = ['SELECT 1', " SELECT nextval('runs'),\n  pg_backend_pid() "];
  const scratchpad = await workbench.data('scratchpad_put', { sessionId, cells });
  const scratchpadId = scratchpad.id;
  assert.deepEqual(scratchpad.document, {
    version: 1,
    metadata: { connectionId: sessionId, database: 'postgres' },
    cells: cells.map((source) => ({ kind: 'code', language: 'plpgsql', source })),
  });

  const observation = await workbench.data('scratchpad_execute', { scratchpadId, revision: 1, cellIndex: 1 });
  const { data, ...header } = observation;
  const { startedAt, result } = data;
  assert.deepEqual(header, { id: header.id, sessionId, kind: 'execution', capturedAt: header.capturedAt });
  const context = { ...session, busy: true };
  assert.deepEqual(data, { context, scratchpadId, revision: 1, cellIndex: 1, sql: cells[1], startedAt, status: 'completed', result });
  assert.deepEqual(result, {
    ...Object.fromEntries(['id', 'durationMs', 'timestamp', 'payloadBytes'].map((key) => [key, result[key]])),
    label: cells[1].trim(),
    query: "SELECT nextval('runs'), pg_backend_pid()",
    source: { name: `Scratchpad ${scratchpadId}, cell 1`, uri: `workbench://scratchpads/${scratchpadId}#1` },
    command: 'SELECT',
    columns: [
      { name: 'nextval', dataTypeId: 20, typeName: 'bigint' },
      { name: 'pg_backend_pid', dataTypeId: 23, typeName: 'integer' },
    ],
    rows: [['1', String(backendPid)].map((value) => ({ kind: 'number', value }))],
    rowCount: 1,
    capturedRowCount: 1,
    truncated: false,
    truncationReasons: [],
  });
  for (const value of [openedAt, header.capturedAt, startedAt, result.timestamp]) assert.match(value, time);

  await workbench.data('scratchpad_put', { sessionId, cells: ['SELECT 2'], scratchpadId, expectedRevision: 1 });
  assert.deepEqual(await workbench.read(header.id, 500), observation);
  assert.equal(postgres.sql('SELECT last_value FROM runs'), '1');
  assert.deepEqual(await workbench.data('workbench_context'), {
    connections,
    sessions: [session],
    scratchpads: [{ id: scratchpadId, sessionId, revision: 2 }],
    observations: [header],
  });
}

async function cancelCell(workbench) {
  const session = await workbench.open();
  const cancel = startCancellable((options) => session.observe(sleep, options));
  await waitForSleep(postgres);
  await cancel();
  await waitFor(async () => !(await session.now()).busy);
  const { observations } = await workbench.data('workbench_context');
  assert.equal((await workbench.read(observations.at(-1).id)).data.error.code, '57014');
  assert.equal(await session.value('SELECT pg_backend_pid()'), String(session.backendPid));
}

/** Leaves one session with uncommitted work, and another in the middle of a cell. */
async function leaveWork(workbench) {
  const [writer, sleeper] = [await workbench.open(), await workbench.open()];
  await writer.result('BEGIN');
  await writer.result('INSERT INTO item VALUES (1)');
  sleeper.observe(sleep).catch(() => {});
  await waitForSleep(postgres);
}

async function checkAllGone() {
  await waitForBackends(postgres, 0);
  assert.equal(postgres.sql('SELECT count(*) FROM item'), '0');
}

for (const era of eras) {
  test(`${era} on stdio: explains an execution, cancels a cell, and leaves nothing after SIGTERM`, async () => {
    const workbench = await startWorkbench(env, { era });
    await explainWithoutRepeating(workbench);
    await cancelCell(workbench);
    await leaveWork(workbench);
    process.kill(workbench.pid, 'SIGTERM');
    await checkAllGone();
    await workbench.close();
  });

  test(`${era} on HTTP: the same`, async () => {
    const server = await serveHttp(['--workbench'], { env });
    const workbench = wrap(await server.connect({ era }));
    await explainWithoutRepeating(workbench);
    await cancelCell(workbench);
    await leaveWork(workbench);
    assert.equal(await server.stop(), 0, server.output());
    await checkAllGone();
    await workbench.close();
  });
}

for (const [how, end, status] of [
  ['the end of input', (raw) => raw.close(), 0],
  ['kill -9', (raw) => (raw.child.kill('SIGKILL'), raw.ended), 'SIGKILL'],
]) {
  test(`no backend is left after ${how}`, async () => {
    const raw = startRaw(['--workbench'], { env });
    let id = 0;
    await leaveWork(wrap({ call: async (name, args) => (await raw.ask(modernCall(++id, name, args))).result }));
    assert.equal(await end(raw), status);
    await checkAllGone();
  });
}

test('HTTP clients own their state, and DELETE ends only one of them', async () => {
  const server = await serveHttp(['--workbench'], { env });
  const [leaving, staying] = [wrap(await server.connect()), wrap(await server.connect())];
  const session = await staying.open();
  const cell = await session.prepare('SELECT 1');
  const { id: observationId } = await staying.data('scratchpad_execute', cell);
  await leaving.refuses('session_close', { sessionId: session.id }, /Unknown session/);
  await leaving.refuses('scratchpad_execute', cell, /Unknown scratchpad/);
  await leaving.refuses('observation_read', { observationId }, /Unknown observation/);

  await leaveWork(leaving);
  await leaving.transport.terminateSession();
  await waitForBackends(postgres, 1);
  assert.equal(await session.value('SELECT count(*) FROM item'), '0');
  assert.equal(await server.stop(), 0, server.output());
  await Promise.all([leaving.close(), staying.close()]);
  await checkAllGone();
});

test('modern clients with one token share their state', async () => {
  const server = await serveHttp(['--workbench'], { env });
  const [first, second] = [wrap(await server.connect({ era: 'modern' })), wrap(await server.connect({ era: 'modern' }))];
  const { sessionId } = await first.open();
  await first.close();
  await second.data('session_close', { sessionId });
  await checkAllGone();
  await second.close();
  assert.equal(await server.stop(), 0, server.output());
});

for (const era of ['legacy', 'modern']) {
  test(`${era}: a client expires after 30 idle minutes, but not while a cell runs`, async () => {
    const server = await serveHttp(['--workbench'], { env, clock: true });
    const workbench = wrap(await server.connect({ era }));
    const session = await workbench.open();
    await server.advanceClock(29);
    const running = session.observe(sleep);
    await waitForSleep(postgres);
    await server.advanceClock(40);
    assert.equal((await session.now()).busy, true);
    postgres.sql(`SELECT pg_cancel_backend(${session.backendPid})`);
    await running;
    await session.result('BEGIN');
    await session.result('INSERT INTO item VALUES (1)');

    await server.advanceClock(30);
    await checkAllGone();
    if (era === 'modern') assert.deepEqual((await workbench.data('workbench_context')).observations, []);
    else await assert.rejects(workbench.data('workbench_context'));
    await workbench.close();
    assert.equal(await server.stop(), 0, server.output());
  });
}
