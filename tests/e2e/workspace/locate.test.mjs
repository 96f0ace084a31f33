// Finding the workspace and its user, and what happens when either is not as it should be.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';

import { makeFolder } from '../../support/system.mjs';
import { connect, makeHome, run } from '../../support/trestle.mjs';
import { makeWorkspace, users } from '../../support/workspace.mjs';

const firstTitle = (source, options) => {
  const { stdout, stderr } = run(['call', ...source, 'workspace_list_files'], options);
  return stdout ? JSON.parse(stdout).notes[0].title : stderr;
};

test('each SOURCE reads its own file', () => {
  const home = makeHome();
  for (const app of ['cli', 'desktop', undefined]) {
    const workspace = makeWorkspace({ app, home });
    workspace.sql(`UPDATE notes SET title = 'in ${app}'`);
    assert.equal(firstTitle(workspace.source, { home }), `in ${app}`);
  }
  assert.equal(firstTitle([], { home }), 'in cli');
  assert.equal(firstTitle(['--workspace', `${home.path}/.erdbpro`], { home }), 'in cli');
  const env = { XDG_DATA_HOME: `${home.path}/.local/share` };
  assert.equal(firstTitle(['--desktop'], { env }), 'in desktop');
});

test('workspace tools are listed only when there is a workspace, or one was asked for', () => {
  assert.doesNotMatch(run(['call']).stdout, /^workspace_list_files/m);
  assert.match(run(['call', '--desktop']).stdout, /^workspace_list_files/m);
});

test('a missing or damaged workspace is a tool error, until it is mended', async (t) => {
  const good = fs.readFileSync(makeWorkspace().file);
  const file = `${makeFolder()}/data.db`;
  const mcp = await connect(['--workspace', file]);
  t.after(mcp.close);

  assert.match(await mcp.error('workspace_list_files'), /no workspace at .*Start ERD Builder Pro once/);
  assert.equal(fs.existsSync(file), false);
  const faults = [
    ['', /not an ERD Builder Pro workspace.*--workspace FILE/],
    ['some words that are not a database'.repeat(50), /damaged.*backup/],
    [good.subarray(0, 9000), /damaged.*backup/],
    [Buffer.from(good).fill(0xa5, 4096), /damaged.*backup/],
  ];
  for (const [bytes, message] of faults) {
    fs.writeFileSync(file, bytes);
    assert.match(await mcp.error('workspace_list_files'), message);
    assert.deepEqual(fs.readFileSync(file), Buffer.from(bytes));
    fs.writeFileSync(file, good);
    assert.equal((await mcp.json('workspace_list_files')).notes.length, 5);
  }
});

test('the user is the built-in one, else the only one', async (t) => {
  const workspace = makeWorkspace();
  const mcp = await connect(workspace.source);
  t.after(mcp.close);
  const noteIds = async () => (await mcp.json('workspace_list_files')).notes.map(({ id }) => id);

  workspace.sql(`INSERT INTO users (id, email, password, created_at)
    SELECT 'old' || value, 'a' || value || '@example.com', 'x', '2020-01-01' FROM generate_series(1, 5)`);
  assert.deepEqual(await noteIds(), [1, 2, 3, 8, 9]);

  workspace.sql(`UPDATE users SET email = 'first@example.com' WHERE id = '${users[0]}'`);
  const several = await mcp.error('workspace_list_files');
  assert.match(several, new RegExp(`^Multiple local users found.*ERDBPRO_MCP_USER_ID.*${users[1]}`));

  workspace.sql(`DELETE FROM users WHERE id <> '${users[1]}'`);
  assert.deepEqual(await noteIds(), [7]);

  workspace.sql('DELETE FROM users');
  assert.match(await mcp.error('workspace_list_files'), /^No local user found.*Open ERD Builder Pro once/);
});

test('ERDBPRO_MCP_USER_ID chooses the user', () => {
  const { source } = makeWorkspace();
  const as = (id) => firstTitle(source, { env: { ERDBPRO_MCP_USER_ID: id } });
  assert.equal(as(` ${users[1]}\r\n`), 'HIDDEN note of user 2');
  assert.equal(as(' '), 'Checkout rules');
  assert.match(as('nobody'), /No local user found with the id in ERDBPRO_MCP_USER_ID/);
});
