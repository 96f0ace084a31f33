// Applies that are killed, run out of disk, or race with other writers.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { test } from 'node:test';
import { promisify } from 'node:util';

import { fillDisk, killApplies } from '../e2e/workspace/faults.mjs';
import { connect } from '../support/trestle.mjs';
import { makeWorkspace, propose } from '../support/workspace.mjs';

const APPENDS = 25;
const rounds = Number(process.env.KILL_ROUNDS ?? 100);

/** Appends each of `texts`, proposing again after a conflict, as an agent would. */
async function appendAll(source, texts) {
  const mcp = await connect(source);
  for (const text of texts) {
    for (let done = false; !done; ) {
      const { isError, content } = await mcp.call('note_append_apply', await propose(mcp, 'note_append', { note_uid: 3, text }));
      if (isError) assert.match(content[0].text, /^Conflict:|is locked/);
      done = !isError;
    }
  }
  await mcp.close();
}

/** Like the app's rename, this changes neither the date nor the version. */
async function appendOutside(file, texts) {
  for (const text of texts) {
    const sql = `UPDATE notes SET content = content || '<p>${text}</p>' WHERE id = 3`;
    await promisify(execFile)('sqlite3', ['-cmd', '.timeout 60000', file, sql]);
  }
}

for (const journal of ['delete', 'wal']) {
  for (const tool of ['history_restore', 'note_append']) {
    test(`kill -9 at ${rounds} moments of ${tool}_apply (${journal})`, async (t) => {
      const counts = await killApplies({ journal, tool, rounds, tables: 500, noteBytes: 5_000_000 });
      t.diagnostic(JSON.stringify(counts));
      assert.ok(counts.halfWritten > 0, 'no kill came while the file was being written');
    });

    test(`the disk fills at each page of ${tool}_apply (${journal})`, () => fillDisk({ journal, tool, step: 4096 }));
  }

  test(`four servers and another program append to one Note, and nothing is lost (${journal})`, async () => {
    const workspace = makeWorkspace({ journal });
    const [outside, ...inside] = [...'abcde'].map((writer) => Array.from({ length: APPENDS }, (_, n) => writer + n));
    await Promise.all([appendOutside(workspace.file, outside), ...inside.map((texts) => appendAll(workspace.source, texts))]);
    const found = workspace.sql('SELECT content FROM notes WHERE id = 3').match(/[a-e]\d+/g);
    assert.deepEqual(found.sort(), [outside, ...inside].flat().sort());
  });
}
