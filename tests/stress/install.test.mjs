// A client's file is whole after kill -9, a full disk and installs that race.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';

import { makeClaudeState, person, read, write } from '../e2e/clients/support.mjs';
import { waitFor } from '../support/system.mjs';
import { program, start } from '../support/trestle.mjs';

const before = makeClaudeState(5);

test('kill -9 at any moment leaves the old file or the new one', async () => {
  const { home, ok, file } = person();
  const state = write(file('claude-code'), before);
  ok('install', 'claude-code');
  const after = read(state);
  const seen = { old: 0, new: 0 };
  // The delay hunts for the moment of the rename, so the kills land around the writes.
  for (let round = 0, delay = 20; round < 200; round++) {
    write(state, before);
    const install = start(['install', 'claude-code'], { home });
    await sleep(delay);
    if (install.running()) await install.stop('SIGKILL');
    const text = read(state);
    assert.ok(text === before || text === after, `after ${delay} ms`);
    seen[text === before ? 'old' : 'new']++;
    delay *= text === before ? 1.15 : 0.7;
  }
  assert.ok(seen.old > 0 && seen.new > 0, JSON.stringify(seen));
  write(state, before);
  ok('install', 'claude-code');
  assert.deepEqual(fs.readdirSync(home.path).sort(), ['.claude.json', '.local', 'project']);
});

test('a full disk is reported, and nothing is lost', () => {
  const { home, project } = person();
  const original = write(`${home.path}/original`, before);
  const script = `mount -t tmpfs -o size="$1" tmpfs "$HOME" && cp "$2" "$HOME/.claude.json"
    "$0" install claude-code 2>&1 >/dev/null; echo "status $?"
    cmp -s "$2" "$HOME/.claude.json" && echo same; find "$HOME" -name '*draft'`;
  // Room for the file alone, for its backup too, and for all three.
  for (const [copies, expected] of [
    [1.5, /^trestle: Cannot write .*backups.*No space left.*\nstatus 1\nsame\n$/],
    [2.5, /^trestle: Cannot write .*project\/.claude.json: No space left.*\nstatus 1\nsame\n$/],
    [3.5, /^status 0\n$/],
  ]) {
    const room = String(Math.round(fs.statSync(original).size * copies));
    const env = { ...home.env, HOME: project, PATH: process.env.PATH };
    const args = ['--map-root-user', '--mount', 'sh', '-c', script, program, room, original];
    assert.match(execFileSync('unshare', args, { env, encoding: 'utf8' }), expected);
  }
});

test('of two installs at once, each one that reports success is in the file', async () => {
  const { home, file } = person();
  const sources = { trestle: '--demo', 'trestle-workbench': '--workbench' };
  for (let round = 0; round < 30; round++) {
    const state = write(file('claude-code'), before);
    const installs = Object.values(sources).map((source) => start(['install', 'claude-code', source], { home }));
    await waitFor(() => installs.every(({ running }) => !running()));
    const done = Object.keys(sources).filter((name, index) => !installs[index].output().includes('Another program changed'));
    assert.ok(done.length > 0);
    assert.deepEqual(Object.keys(JSON.parse(read(state)).mcpServers).sort(), done);
  }
});
