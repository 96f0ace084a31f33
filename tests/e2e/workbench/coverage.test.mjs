// tests_discover, coverage_run and `trestle coverage`.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { after, afterEach, test } from 'node:test';

import { startPostgres } from '../../support/databases.mjs';
import { makeFolder, waitFor } from '../../support/system.mjs';
import { run, start } from '../../support/trestle.mjs';
import { findRoutine, startCancellable, startWorkbench, waitForBackends, waitForSleep } from './client.mjs';

const postgres = await startPostgres();
postgres.create('library', 'tests/fixtures/plpgsql.sql', 'tests/e2e/workbench/coverage.sql');
const env = postgres.variables('library');
const sql = (text) => postgres.sql(text, 'library');
const oid = (name) => findRoutine(postgres, 'library', name);
const workbench = await startWorkbench(env, { clock: true });
const session = await workbench.open();
const { sessionId } = session;
after(() => workbench.close());

const fingerprint = () => sql("SELECT md5(string_agg(prosrc, '' ORDER BY oid)) FROM pg_proc; TABLE lend.loan");
const original = fingerprint();
afterEach(async () => {
  await waitForBackends(postgres, 1);
  assert.equal(fingerprint(), original);
});

const fine = 'lend.fine(integer, lend.tier)';
const select = (routines, tests) => ({ sessionId, routineOids: routines.map(oid), testOids: tests.map(oid) });
const cover = (routines, tests, options) => workbench.data('coverage_run', select(routines, tests), options);
const figures = ({ statement, branch }) => `${statement.covered}/${statement.total} ${branch.covered}/${branch.total}`;
const report = async ({ id }) => (await workbench.read(id)).data.report;
const hits = ({ coverage }) => coverage.points.map(({ point, executed }) => `${point.line} ${point.label} ${executed}`);

async function discover(pattern) {
  const { tests } = await workbench.data('tests_discover', { sessionId, pattern });
  const describe = ({ sourceRoutines, runnable }) => sourceRoutines.map(({ name }) => name).join() + (runnable ? '' : '!');
  return tests.map((found) => `${found.schema}.${found.name} ${describe(found)}`);
}

test('discovery lists the tests and what they call, and leaves a transaction alone', async () => {
  await session.result('BEGIN');
  assert.deepEqual(await discover(), [
    'lend_it.test_balance balance,fine,fine',
    'lend_it.test_forgive forgive',
    'lend_ut.test_fine fine,fine',
    'lend_ut.test_no_plan fine,fine',
    'lend_ut.test_raises_on_purpose balance,fine,fine',
    'lend_ut.test_sum_days sum_days',
    'lend_ut.test_tricky tricky',
    'lend_ut.test_with_argument fine,fine!',
    'lend_ut.test_wrong_on_purpose fine,fine',
  ]);
  assert.deepEqual(await discover('CHECK_*'), ['more.check_in_string sum_days', 'more.check_unqualified count_to']);
  await session.result('SET TRANSACTION ISOLATION LEVEL SERIALIZABLE');
  await session.result('ROLLBACK');
});

test('one test of the fixture, in the summary and in the report', async () => {
  const header = await cover([fine], ['lend_ut.test_fine']);
  assert.deepEqual(header.summary.tests, { passed: 3, failed: 0, total: 3, failures: [] });
  const [summary] = header.summary.routines;
  assert.deepEqual([figures(summary), summary.missedLines], ['4/7 5/8', [10, 16, 21]]);

  const { routines: [covered], tests, state } = await report(header);
  assert.deepEqual([state, tests.tests.map(({ name }) => name)], ['completed', ['on time costs nothing', 'first week', 'children pay half']]);
  assert.deepEqual(hits(covered), [
    ...['5 IF true @5 1', '6 return 1', '7 ELSIF true @7 2', '8 assign 2', '5 ELSE @5 0', '10 assign 0'],
    ...['13 WHEN @13 1', '14 assign 1', '15 WHEN @15 0', '16 assign 0', '12 CASE ELSE @12 1'],
    ...['20 IF true @20 0', '21 assign 0', '20 IF false @20 2', '23 return 2'],
  ]);
  const { ddl, body, sourceHash } = covered.routine;
  assert.equal(ddl, sql(`SELECT pg_get_functiondef(${oid(fine)})`));
  assert.equal(sourceHash, createHash('sha256').update(ddl).digest('hex'));
  assert.equal(ddl.split('\n')[covered.bodyStartLine + 22], body.split('\n')[22]);
});

test('five tests of the fixture, each undone before the next, with progress', async () => {
  const routines = [fine, 'lend.balance', 'lend.sum_days', 'lend.tricky', 'lend.fine(integer)', 'lend.forgive', 'lend.check_loan'];
  const tests = ['lend_it.test_forgive', 'lend_it.test_balance', 'lend_ut.test_fine', 'lend_ut.test_sum_days', 'lend_ut.test_tricky'];
  const progress = [];
  const header = await cover(routines, tests, { onprogress: (step) => progress.push(step) });
  assert.deepEqual(header.summary.tests, { passed: 9, failed: 0, total: 9, failures: [] });
  assert.deepEqual(header.summary.routines.map(figures), ['5/7 6/8', '7/7 4/4', '4/5 3/4', '10/11 7/8', '0/1 0/0', '2/3 1/2', '2/3 1/2']);
  assert.deepEqual(progress[0], { progress: 1, total: 5, message: tests[0] });
  const { diagnostics } = (await report(header)).routines[3].analysis;
  assert.deepEqual(diagnostics.map(({ code, line }) => [code, line]), [['coverage.case-without-else', 19]]);
});

test('a test with no plan is counted once, and so is each turn of a loop', async () => {
  const { routines, tests } = await report(await cover([fine, 'count_to'], ['lend_ut.test_no_plan', 'more.check_unqualified']));
  assert.deepEqual([tests.passed, tests.failed], [2, 0]);
  assert.ok(hits(routines[0]).includes('16 assign 1'));
  assert.deepEqual(hits(routines[1]), ['4 for 1', '4 loop enter @4 1000', '4 assign 1000', '4 loop exit @4 1', '5 return 1']);
});

test('tests that fail, raise or return bad TAP are results, and keep their hits', async () => {
  const tests = ['lend_ut.test_wrong_on_purpose', 'lend_ut.test_raises_on_purpose', 'more.commits', 'more.bad_tap'];
  const header = await cover(['lend.balance'], tests);
  const { passed, failures } = header.summary.tests;
  const expected = [/have: 10\s+#\s+want: 11/, /no member 99[^]*line 11/, /invalid transaction termination/, /not TAP: hello/, /# why/, /planned: 4.*run: 3/];
  assert.deepEqual([passed, failures.length], [2, expected.length]);
  expected.forEach((words, index) => assert.match(failures[index].message, words));
  assert.ok(hits((await report(header)).routines[0]).includes('11 raise 1'));
});

test('what cannot be covered names the remedy', async () => {
  const usual = select([fine], ['lend_ut.test_fine']);
  const twenty = { routineOids: Array(20).fill(oid(fine)), testOids: Array(20).fill(usual.testOids[0]) };
  for (const [change, words] of [
    [{ routineOids: [1] }, /regprocedure/],
    [{ routineOids: [oid('lend_ut.test_tricky')] }, /written in sql/],
    [{ routineOids: [oid('lend.age_loans')] }, /COMMIT or ROLLBACK.*Move its work/],
    [{ testOids: [oid('lend_ut.test_with_argument')] }, /tests_discover/],
    [{ routineOids: [...twenty.routineOids, 1] }, /routineOids.*20/],
    [{ testOids: [...twenty.testOids, 1] }, /testOids.*20/],
  ]) {
    await workbench.refuses('coverage_run', { ...usual, ...change }, words);
  }
  assert.equal((await workbench.data('coverage_run', { sessionId, ...twenty })).summary.tests.passed, 3);
});

test('a role needs the routine and its schema, and a database needs pgTAP', async () => {
  const author = await startWorkbench({ ...env, PGUSER: 'author' });
  const { id } = await author.open();
  await author.refuses('coverage_run', { ...select([fine], ['lend_ut.test_fine']), sessionId: id }, /Connect as its owner/);
  await author.refuses('coverage_run', { ...select(['count_to'], ['lend_ut.test_fine']), sessionId: id }, /Grant it CREATE/);
  await author.close();

  const bare = await startWorkbench(postgres.variables());
  const other = await bare.open();
  assert.deepEqual(await bare.data('tests_discover', { sessionId: other.id }), { available: false, tests: [] });
  await bare.refuses('coverage_run', { sessionId: other.id, routineOids: [1], testOids: [1] }, /CREATE EXTENSION pgtap/);
  await bare.close();
});

test('a test that hangs ends at 30 seconds, and meanwhile its routines are held', async () => {
  const refused = workbench.refuses('coverage_run', select([fine], ['more.hangs']), /30 seconds.*more\.hangs/);
  await waitForSleep(postgres);
  const other = await workbench.open();
  await workbench.refuses('coverage_run', { ...select([fine], ['lend_ut.test_fine']), sessionId: other.id }, /Another coverage run/);
  assert.equal(await other.value('SELECT lend.fine(3)'), '30');
  await other.close();
  await workbench.advanceClock(10 / 60);
  assert.equal((await session.now()).busy, true);
  await workbench.advanceClock(20 / 60);
  await refused;
  assert.equal(await session.value('SELECT 1'), '1');
});

test('a test that spins through probes ends at the deadline, or when it is cancelled', async () => {
  const waitForSpin = () => waitForBackends(postgres, 1, "query LIKE '%more.spins%'");
  const refused = workbench.refuses('coverage_run', select(['count_to'], ['more.spins']), /30 seconds/);
  await waitForSpin();
  await workbench.advanceClock(30 / 60);
  await refused;
  await waitForBackends(postgres, 1);

  const cancel = startCancellable((options) => cover(['count_to'], ['more.spins'], options));
  await waitForSpin();
  await cancel();
  await waitFor(async () => !(await session.now()).busy);
});

test('trestle coverage prints its table, fails with a test, and writes LCOV that genhtml reads', () => {
  const cwd = makeFolder('lcov');
  const { status, stdout, stderr } = run(['coverage', '--routines', 'lend.*', '--lcov', 'lend é.info'], { env, cwd });
  assert.deepEqual([status, stderr], [1, 'trestle: A test failed.\n']);
  for (const words of [
    /^Left out: lend.age_loans\(\) has COMMIT/m,
    /^Not run: the test lend_ut.test_with_argument/m,
    /^ +7\/7 100.0% +4\/4 100.0% +lend.balance\(who integer\)$/m,
    /^ +31\/37 +83.7% +23\/28 +82.1% +Total$/m,
    /^Missed in lend.fine\(days integer, tier lend.tier\):\n +21 +cents := 1000;$/m,
    /^Failed in lend_ut.test_wrong_on_purpose:\n +not ok 1/m,
    /^Tests: 8. Assertions passed: 10, failed: 2.$/m,
  ]) {
    assert.match(stdout, words);
  }
  const printed = execFileSync('genhtml', ['--branch-coverage', '-o', 'html', 'lend é.info'], { cwd, encoding: 'utf8' });
  assert.match(printed, /branches.*23 of 28/);
  const [, source, counts] = fs.readFileSync(`${cwd}/lend é.info`, 'utf8').match(/^SF:(.*fine-2.sql)$([^]*?)end_of_record/m);
  assert.equal(fs.readFileSync(source, 'utf8').split('\n')[counts.match(/^DA:(\d+),0$/m)[1] - 1].trim(), 'cents := 1000;');
});

test('trestle coverage: the threshold, bad options and the time limit', () => {
  const passing = ['--tests', 'test_sum_days', '--routines', 'sum_days'];
  for (const [args, status, words] of [
    [[...passing, '--fail-under', '80'], 0, /^$/],
    [[...passing, '--fail-under', '80.1'], 1, /80.0%.*under the 80.1%/],
    [[...passing, '--lcov', '/dev/null/file'], 1, /\/dev\/null/],
    [['--fail-under', '101'], 2, /0 to 100/],
    [['--timeout', '0'], 2, /--timeout/],
    [['--tests', 'nothing'], 1, /No test was found/],
    [['--routines', 'nothing'], 1, /no PL\/pgSQL routine/],
    [['--tests', 'spins', '--timeout', '1'], 1, /raise --timeout/],
  ]) {
    const result = run(['coverage', ...args], { env });
    assert.match(result.stderr, words);
    assert.equal(result.status, status);
  }
});

test('kill -9 in the middle of a run changes nothing', async () => {
  const command = start(['coverage', '--tests', 'hangs'], { env });
  await waitForSleep(postgres);
  assert.equal(await command.stop('SIGKILL'), 'SIGKILL');
});
