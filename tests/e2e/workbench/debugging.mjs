// A server with the debugger, and debug runs on it. Each test file has its own: while a target is
// stopped, a server cannot drop a database.
import { startPostgres } from '../../support/databases.mjs';
import { findRoutine } from './client.mjs';

export const postgres = await startPostgres({ settings: { shared_preload_libraries: 'plugin_debugger' } });
postgres.create('library', 'tests/fixtures/plpgsql.sql', 'tests/e2e/workbench/debugger.sql');
export const env = postgres.variables('library');
export const sql = (text) => postgres.sql(text, 'library');

const oids = {};
export const oid = (name) => (oids[name] ??= findRoutine(postgres, 'library', name));

/** Starts a run. `entry` is its first stop, and the functions give an observation's data. */
export async function debug(workbench, { sessionId }, routine, statement) {
  const entry = (await workbench.data('debug_start', { sessionId, routineOid: oid(routine), sql: statement })).data;
  const { debugId } = entry;
  return {
    entry,
    debugId,
    step: async (action, options) => (await workbench.data('debug_step', { debugId, action }, options)).data,
    inspect: async (frame) => (await workbench.data('debug_inspect', { debugId, frame })).data,
    breakpoint: async (name, line, enabled = true) =>
      (await workbench.data('debug_breakpoint', { debugId, routineOid: oid(name), line, enabled })).changed,
    close: () => workbench.data('debug_close', { debugId }),
  };
}
