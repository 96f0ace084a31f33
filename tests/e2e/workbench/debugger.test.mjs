// Stops, steps, breakpoints and variables.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';

import { startPostgres } from '../../support/databases.mjs';
import { serveHttp } from '../../support/trestle.mjs';
import { findRoutine, startWorkbench, unknownId, waitForBackends, wrap } from './client.mjs';
import { debug, env, oid, postgres, sql } from './debugging.mjs';

const workbench = await startWorkbench(env);
after(() => workbench.close());

const fine = 'lend.fine(integer, lend.tier)';
const lines = ({ stack }) => stack.map(({ line }) => line);
const values = ({ variables }) => Object.fromEntries(variables.map(({ value }) => [value.name, value.value]));
const firstValue = ({ result }) => result.rows[0][0].value;

function debugTest(name, routine, statement, body) {
  test(name, async (t) => {
    const session = await workbench.open();
    t.after(session.close);
    await body(await debug(workbench, session, routine, statement), session);
  });
}

debugTest('the stops of lend.balance', 'lend.balance', 'SELECT lend.balance(1)', async (run, session) => {
  const { entry, debugId } = run;
  const md5 = sql(`SELECT md5(pg_get_functiondef(${oid('lend.balance')}))`);
  const sourceLine = 'SELECT * INTO m FROM lend.member WHERE id = who;';
  assert.deepEqual(entry.stack, [{ level: 0, oid: oid('lend.balance'), line: 9, md5, routine: 'lend.balance(who integer)', sourceLine }]);
  assert.deepEqual(values(entry), { who: '1', titles: '[]', note: '{"at": "desk"}', total: '0' });
  assert.deepEqual(entry.unavailableVariables, ['m', 'l', 'found']);
  assert.equal(entry.sources[0].body.split('\n')[8].trim(), sourceLine);
  assert.notEqual(entry.targetBackendPid, session.backendPid);
  assert.equal(await session.value('SELECT lend.balance(1)'), '225', 'no other backend stops');

  assert.deepEqual(lines(await run.step('over')), [10]);
  assert.deepEqual([await run.breakpoint('lend.balance', 15), await run.breakpoint('lend.balance', 15)], [true, false]);
  assert.deepEqual(lines(await run.step('continue')), [15]);
  const inside = await run.step('into');
  assert.deepEqual([lines(inside), inside.sources.map(({ name }) => name)], [[5, 15], ['fine', 'balance']]);
  assert.deepEqual(values(inside), { days: '3', tier: 'adult', cents: '0' });
  assert.equal(values(await run.inspect(1)).who, '1');
  await workbench.refuses('debug_inspect', { debugId, frame: 2 }, /from 0 to 1/);

  const again = await run.step('continue');
  assert.deepEqual([lines(again), values(again).total, values(again).titles], [[15], '30', '["Tides"]']);
  assert.deepEqual([await run.breakpoint('lend.balance', 15, false), await run.breakpoint('lend.balance', 15, false)], [true, false]);
  const end = await run.step('continue');
  assert.deepEqual([end.status, firstValue(end), end.result.id, end.context.lane], ['completed', '225', debugId, 'debug-target']);
  assert.deepEqual(await run.inspect(), end);
  await workbench.refuses('debug_step', { debugId, action: 'over' }, /has ended/);
  await workbench.refuses('debug_start', { sessionId: session.id, routineOid: oid(fine), sql: 'SELECT 1' }, /debug_close/);
  assert.deepEqual(await run.close(), { closed: debugId });
  await workbench.refuses('debug_inspect', { debugId }, /Unknown or closed/);
});

debugTest('stepping over the end of a routine stops in its caller', fine, 'SELECT lend.balance(2)', async (run) => {
  const stops = [];
  let stop = run.entry;
  for (; stop.status === 'stopped'; stop = await run.step('over')) stops.push(lines(stop).join('<'));
  assert.deepEqual(stops, ['5<15', '8<15', '12<15', '14<15', '20<15', '23<15', '16', '18']);
  assert.equal(firstValue(stop), '20');
});

debugTest('a breakpoint needs a statement, and may be on a first one or in a caller', fine, 'SELECT lend.balance(1)', async (run) => {
  const refuses = (routineOid, line, words) =>
    workbench.refuses('debug_breakpoint', { debugId: run.debugId, routineOid, line, enabled: true }, words);
  await refuses(oid(fine), 4, /nearest is on line 5: IF days <= 0/);
  await refuses(oid(fine), 18, /nearest is on line 20/);
  await refuses(oid(fine), 999, /nearest is on line 23/);
  await refuses(1, 1, /No committed function/);
  await run.breakpoint(fine, 5, false);
  await run.breakpoint('lend.balance', 16);
  assert.deepEqual(lines(await run.step('continue')), [16]);
  await run.breakpoint(fine, 5);
  const second = await run.step('continue');
  assert.deepEqual([lines(second), values(second).days], [[5, 15], '12']);
});

debugTest('recursion', 'factorial_of', 'SELECT factorial_of(3)', async (run) => {
  assert.deepEqual(lines(await run.step('continue')), [4, 5]);
  await run.breakpoint('factorial_of', 4, false);
  const stops = [];
  for (let count = 0; count < 3; count++) stops.push(await run.step('over'));
  assert.deepEqual(stops.map((stop) => [lines(stop), values(stop).rest]), [[[5, 5], '1'], [[7, 5], '1'], [[7], '2']]);
});

debugTest('a trigger, and a target that fails', 'lend.check_loan', "INSERT INTO lend.loan VALUES (9, 1, ' ')", async (run) => {
  assert.deepEqual([lines(run.entry), values(run.entry)], [[3], {}]);
  for (const name of ['new', 'old', 'tg_op']) assert.ok(run.entry.unavailableVariables.includes(name), name);
  const end = await run.step('continue');
  assert.equal(end.status, 'failed');
  assert.match(end.error, /a loan needs a title[^]*line 5/);
});

debugTest('a procedure that commits, called from a DO block', 'lend.age_loans', 'DO $$ BEGIN CALL lend.age_loans(); END $$', async (run) => {
  assert.deepEqual([lines(await run.step('over'))[0], lines(await run.step('over'))[0]], [4, 5]);
  assert.equal(sql('SELECT days_late FROM lend.loan WHERE id = 4'), '5');
  const end = await run.step('continue');
  assert.deepEqual([end.status, end.notices.map(({ message }) => message)], ['completed', ['aged']]);
  sql('UPDATE lend.loan SET days_late = days_late - 1 WHERE days_late > 0');
});

debugTest("values with the channel's separators", 'echo', "SELECT echo(E'a:b\\n\"é📚', '[0:1]={1,NULL}')", async (run) => {
  assert.deepEqual(values(run.entry), { note: 'a:b\n"é📚', list: '[1,null]' });
  assert.deepEqual(run.entry.variables[1], {
    ...{ varNo: 1, isArg: true, line: 0 },
    value: {
      ...{ oid: 1007, name: 'list', type: 'integer[]', kind: 'b', isArray: true, isText: false },
      ...{ arrayType: 'integer', value: '[1,null]', pretty: '[\n    1,\n    null\n]' },
    },
  });
});

debugTest('a routine that is reached late, hides notices and has a colon in a name', 'awkward', "SELECT awkward('x') FROM pg_sleep(1)", async (run) => {
  assert.deepEqual([run.entry.variables, run.entry.unavailableVariables], [[], ['note', 'a:b', 'found']]);
  assert.deepEqual(lines(await run.step('over')), [5]);
  assert.equal(firstValue(await run.step('over')), 'x1');
});

// So much DDL makes the server signal the listener, which fails just as the target commits.
debugTest('a target that commits is reported as completed', 'make_tables', 'SELECT make_tables(300)', async (run) => {
  const { status, error } = await run.step('continue');
  assert.equal(sql("SELECT count(*) FROM pg_class WHERE relname LIKE 'made\\_%'"), '300');
  assert.equal(status, 'completed', error);
});

for (const fails of [false, true]) {
  const name = `a target that ${fails ? 'fails' : 'completes'} just as its listener fails keeps its own outcome`;
  debugTest(name, 'outrun_debugger', `SELECT outrun_debugger(${fails})`, async (run) => {
    const end = await run.step('continue');
    assert.match(end.error ?? firstValue(end), fails ? /^its own error/ : /^its own result/);
    assert.equal(end.notices, undefined);
  });
}

test('a run that cannot start names the remedy, and the session stays usable', async () => {
  const session = await workbench.open();
  for (const [routineOid, statement, words] of [
    [1, 'SELECT 1', /regprocedure/],
    [oid('lend_ut.test_tricky'), 'SELECT 1', /written in sql.*Choose a PL\/pgSQL routine/],
    [oid(fine), 'SELECT 1', /without calling the routine.*overload/],
    [oid(fine), 'SELECT lend.balance(99)', /failed before it reached the routine.*no member 99/],
    [oid(fine), 'INSERT INTO written VALUES (1); SELECT lend.fine(1)', /multiple commands/],
  ]) {
    await workbench.refuses('debug_start', { sessionId: session.id, routineOid, sql: statement }, words);
  }
  await workbench.refuses('debug_step', { debugId: unknownId, action: 'over' }, /debug_start/);
  assert.equal(await session.value('SELECT count(*) FROM written'), '0');
  await waitForBackends(postgres, 1);
  await session.close();
});

test('an owner who is no superuser debugs over HTTP, but only its own routines', async () => {
  const server = await serveHttp(['--workbench'], { env: { ...env, PGUSER: 'author' } });
  const author = wrap(await server.connect({ era: 'modern' }));
  const session = await author.open();
  await author.refuses('debug_start', { sessionId: session.id, routineOid: oid('echo'), sql: 'SELECT 1' }, /owner or as a superuser/);
  const run = await debug(author, session, 'factorial_of', 'SELECT factorial_of(1)');
  await run.breakpoint('factorial_of', 7);
  assert.deepEqual(lines(await run.step('continue')), [7]);
  assert.equal(firstValue(await run.step('over')), '1');
  await author.close();
  assert.equal(await server.stop(), 0, server.output());
});

test('a server without the extension or the preload names what to add, and runs nothing', async () => {
  const plain = await startPostgres();
  plain.sql(`CREATE SEQUENCE calls;
    CREATE FUNCTION count_call() RETURNS bigint LANGUAGE plpgsql AS $$ BEGIN RETURN nextval('calls'); END $$`);
  const other = await startWorkbench(plain.variables());
  const session = await other.open();
  const args = { sessionId: session.id, routineOid: findRoutine(plain, 'postgres', 'count_call'), sql: 'SELECT count_call()' };
  await other.refuses('debug_start', args, /CREATE EXTENSION pldbgapi/);
  plain.sql('CREATE EXTENSION pldbgapi');
  await other.refuses('debug_start', args, /plugin_debugger to shared_preload_libraries/);
  assert.equal(await session.value('SELECT is_called FROM calls'), 'false');
  await other.close();

  // This role cannot see the setting. Its target loads the library for itself, and still stops.
  plain.sql(`CREATE ROLE author LOGIN PASSWORD '${plain.password}'; ALTER FUNCTION count_call OWNER TO author`);
  const author = await startWorkbench({ ...plain.variables(), PGUSER: 'author' });
  assert.equal((await author.data('debug_start', { ...args, sessionId: (await author.open()).id })).data.status, 'stopped');
  await author.close();
});
