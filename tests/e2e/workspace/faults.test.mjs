// An apply is all or nothing, whatever happens to the process, the disk or the lock.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { describe, test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';

import { connect, connectCommand, makeHome, modernCall, program, run, startRaw } from '../../support/trestle.mjs';
import { addErd, apply, makeWorkspace, propose } from '../../support/workspace.mjs';

const append = { note_uid: 1, text: 'more '.repeat(19_000) };

async function startApply(source, tool, args) {
  const server = startRaw(source);
  const { result } = await server.ask(modernCall(1, `${tool}_propose`, args));
  const { proposal_id, confirmation } = JSON.parse(result.content[0].text);
  server.send(modernCall(2, `${tool}_apply`, { proposal_id, confirmation }));
  return server;
}

const state = (workspace) =>
  workspace.sql(`PRAGMA integrity_check; PRAGMA foreign_key_check;
    SELECT count(*) FROM entities; SELECT count(*) FROM columns; SELECT count(*) FROM relationships;
    SELECT count(*), sum(length(changes)) FROM entity_changes;
    SELECT sum(_version) FROM diagrams; SELECT sum(_version), sum(length(content)) FROM notes`);

for (const journal of ['delete', 'wal']) {
  for (const tool of ['history_restore', 'note_append']) {
    test(`kill -9 during ${tool}_apply leaves the state before or after it (${journal})`, async (t) => {
      const workspace = makeWorkspace({ journal });
      addErd(workspace, 20, 150);
      workspace.sql('UPDATE notes SET content = hex(zeroblob(500000)) WHERE id = 1');
      const revision_id = workspace.addRevision('diagrams', 20, { entities: [{ id: 'only', name: 'only' }] });
      const args = tool === 'note_append' ? append : { type: 'diagrams', uid: 20, revision_id };
      const before = state(workspace);
      const original = fs.readFileSync(workspace.file);

      const undisturbed = await startApply(workspace.source, tool, args);
      const started = performance.now();
      await undisturbed.next();
      const duration = performance.now() - started;
      await undisturbed.close();
      const after = state(workspace);
      assert.notEqual(after, before);

      const outcomes = [];
      for (let round = 0, rounds = Number(process.env.KILL_ROUNDS ?? 8); round < rounds; round++) {
        fs.writeFileSync(workspace.file, original);
        const server = await startApply(workspace.source, tool, args);
        await sleep((1.2 * duration * (round + Math.random())) / rounds);
        server.child.kill('SIGKILL');
        await server.ended;
        // Trestle is the first to open the file again, so it has to do the recovery.
        assert.equal(run(['call', ...workspace.source, 'workspace_list_files']).status, 0);
        outcomes.push([before, after].indexOf(state(workspace)));
      }
      t.diagnostic(`0 is before, 1 is after: ${outcomes.join('')}`);
      assert.ok(!outcomes.includes(-1));
    });
  }

  // A limit on file size makes writes fail part-way, as a full disk does, and needs no privilege.
  test(`a full disk loses nothing, and the proposal still applies afterwards (${journal})`, async (t) => {
    const workspace = makeWorkspace({ journal });
    const args = ['-c', 'trap "" XFSZ; exec "$0" "$@"', program, 'mcp', ...workspace.source];
    const mcp = await connectCommand({ command: 'sh', args, env: makeHome().env });
    t.after(mcp.close);
    const limit = (bytes) => execFileSync('prlimit', [`--pid=${mcp.pid}`, `--fsize=${bytes}:`]);
    const before = workspace.sql('.dump');

    const ids = await propose(mcp, 'note_append', append);
    for (const bytes of [1000, 40_000, fs.statSync(workspace.file).size + 8192]) {
      limit(bytes);
      assert.match(await mcp.error('note_append_apply', ids), /disk.*is full.*Nothing was changed/);
      assert.equal(workspace.sql('.dump'), before);
    }
    limit('unlimited');
    assert.equal((await mcp.json('note_append_apply', ids)).version, 8);
  });
}

test('a safety revision that cannot be stored stops the write', async (t) => {
  const workspace = makeWorkspace();
  workspace.sql(`CREATE TRIGGER full BEFORE INSERT ON entity_changes WHEN new.version > 5
    BEGIN SELECT raise(FAIL, 'no more'); END`);
  const before = workspace.sql('.dump');
  const mcp = await connect(workspace.source);
  t.after(mcp.close);
  await assert.rejects(apply(mcp, 'note_append', append), /no more.*Nothing was changed/);
  assert.equal(workspace.sql('.dump'), before);
});

describe('a lock that another program holds', { concurrency: true }, () => {
  const holds = [
    ['wal', 'BEGIN IMMEDIATE;', true],
    ['delete', 'BEGIN EXCLUSIVE;', false],
    ['delete', 'BEGIN; SELECT count(*) FROM notes;', false],
  ];
  for (const [journal, statement, readable] of holds) {
    test(`gives an error until it is released (${journal}, ${statement})`, async (t) => {
      const workspace = makeWorkspace({ journal });
      const mcp = await connect(workspace.source);
      t.after(mcp.close);
      const ids = await propose(mcp, 'note_append', append);
      const lock = await workspace.hold(statement);
      const waiting = mcp.error('note_append_apply', ids);
      if (readable) await mcp.json('workspace_list_files');
      assert.match(await waiting, /locked by another program.*try again/);

      const second = mcp.json('note_append_apply', ids);
      await lock.release();
      assert.equal((await second).version, 8);
    });
  }
});
