// A run that is always in the middle of a step, for longer than any timer that a new backend has
// pending: 10 seconds for its statistics, and 60 for its login.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { startWorkbench } from '../e2e/workbench/client.mjs';
import { debug, env, sql } from '../e2e/workbench/debugging.mjs';

test("the server's timers do not break a step", async () => {
  sql(`CREATE FUNCTION doze() RETURNS void LANGUAGE plpgsql AS $$ BEGIN LOOP PERFORM pg_sleep(6); END LOOP; END $$`);
  const workbench = await startWorkbench(env);
  const run = await debug(workbench, await workbench.open(), 'doze', 'SELECT doze()');
  for (let count = 0; count < 12; count++) {
    const { status, error } = await run.step('over');
    assert.equal(status, 'stopped', error);
  }
  await workbench.close();
});
