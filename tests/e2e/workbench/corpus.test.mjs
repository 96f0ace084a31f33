// The parser on the PL/pgSQL of nine real extensions, with the server's own parse as the oracle.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { startPostgres } from '../../support/databases.mjs';
import { findRoutine, startWorkbench } from './client.mjs';

const extensions = ['pgtap', 'mimeo', 'periods', 'londiste', 'pg_fact_loader'];

test('every routine takes its probes, on the lines that plpgsql_check gives', async (t) => {
  const postgres = await startPostgres();
  postgres.sql(`CREATE EXTENSION plpgsql_check;
    CREATE SCHEMA partman; CREATE EXTENSION pg_partman SCHEMA partman;
    ${extensions.map((name) => `CREATE EXTENSION ${name} CASCADE;`).join('')}
    CREATE FUNCTION test_pgtap() RETURNS SETOF text LANGUAGE sql AS $$ SELECT is(1, 1) $$`);
  // Coverage refuses a procedure that commits. As a function, its body is instrumented like any other.
  postgres.sql("UPDATE pg_proc SET prokind = 'f' WHERE prokind = 'p'");
  // plpgsql_check cannot list a routine with polymorphic arguments.
  const readRoutines = () => JSON.parse(postgres.sql(`
    SELECT json_object_agg(p.oid, json_build_object('hash', md5(prosrc), 'lines',
      CASE WHEN NOT EXISTS (SELECT FROM pg_type WHERE oid = ANY (proargtypes) AND typname ~ '^any') THEN
        ARRAY(SELECT lineno FROM plpgsql_profiler_function_statements_tb(p.oid::regprocedure)
              WHERE lineno > 0 AND stmtname NOT IN ('statement block', 'IF', 'CASE') ORDER BY stmtid)
      END))
    FROM pg_proc p JOIN pg_language l ON l.oid = prolang WHERE lanname = 'plpgsql'`));
  const oracle = readRoutines();
  const oids = Object.keys(oracle).map(Number);

  const workbench = await startWorkbench(postgres.variables());
  const { sessionId } = await workbench.open();
  const testOids = [findRoutine(postgres, 'postgres', 'test_pgtap')];
  let compared = 0;
  for (let first = 0; first < oids.length; first += 20) {
    const { id, summary } = await workbench.json('coverage_run', { sessionId, routineOids: oids.slice(first, first + 20), testOids });
    assert.deepEqual([summary.tests.passed, summary.tests.failures], [1, []]);
    for (const { routine, analysis } of (await workbench.read(id)).data.report.routines) {
      const { lines } = oracle[routine.oid];
      if (lines === null) continue;
      const statements = analysis.points.filter(({ kind }) => kind === 'statement');
      assert.deepEqual(statements.map(({ line }) => line), lines, routine.name);
      compared++;
    }
  }
  t.diagnostic(`${oids.length} routines, ${compared} compared`);
  assert.ok(compared > 400);
  assert.deepEqual(readRoutines(), oracle);
  await workbench.close();
});
