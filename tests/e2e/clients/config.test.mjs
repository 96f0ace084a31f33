// `trestle config`: what it prints for each client and system.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { connectCommand, program } from '../../support/trestle.mjs';
import { clients, commandLine, parse, person } from './support.mjs';

const args = ['mcp', '--demo'];
const plain = { command: program, args };
const typed = { type: 'stdio', ...plain };
const entries = {
  'claude-code': typed,
  vscode: typed,
  copilot: { ...typed, tools: ['*'], timeout: 60000 },
  opencode: { type: 'local', command: [program, ...args] },
  goose: { name: 'trestle', type: 'stdio', cmd: program, args, description: 'Trestle', enabled: true, timeout: 300 },
};
const everyClient = [...Object.keys(clients), 'jetbrains', 'generic'];
const keyOf = (client) => clients[client]?.[2] ?? 'mcpServers';

function printedEntry({ ok }, client, ...options) {
  const { stdout, stderr } = ok('config', client, ...options);
  return { ...Object.values(parse(client, stdout)[keyOf(client)])[0], stderr };
}

test('standard output is the entry alone, and standard error says where it goes', () => {
  const { ok, file } = person();
  for (const client of everyClient) {
    const { stdout, stderr } = ok('config', client, '--demo');
    assert.deepEqual(parse(client, stdout), { [keyOf(client)]: { trestle: entries[client] ?? plain } }, client);
    assert.ok(stderr.includes(clients[client] ? file(client) : 'Paste this'), stderr);
  }
});

test('the printed entry starts a server', async () => {
  const me = person();
  const { command, args } = printedEntry(me, 'generic', '--demo');
  const mcp = await connectCommand({ command, args, env: me.home.env });
  assert.ok(mcp.tools.some(({ name }) => name === 'db_query_read_only'));
  await mcp.close();
});

test('Hermes also gets the fields of its dialog', () => {
  const fields = `Name: trestle\nTransport: stdio\nCommand: ${program}\nArgs: mcp --demo\nEnvironment: (leave empty)\n`;
  assert.ok(person().ok('config', 'hermes', '--demo').stderr.endsWith(fields));

  const { ok } = person();
  for (const name of ['A', 'B']) ok('connection', 'add', name, 'postgres://me@localhost/x', '--password-env', name);
  assert.match(ok('config', 'hermes').stderr, /^Environment: A=\$\{A\}\nB=\$\{B\}$/m);
});

test('another system gets its own paths', () => {
  const me = person();
  const workspace = 'C:\\Users\\Zoë O\'Neil\\data.db';
  const installed = 'C:\\Users\\USERNAME\\AppData\\Local\\Programs\\Trestle\\bin\\trestle.exe';
  for (const client of everyClient) {
    const entry = printedEntry(me, client, '--os', 'windows', '--workspace', workspace);
    assert.deepEqual(commandLine(entry), [installed, 'mcp', '--workspace', workspace]);
    assert.match(entry.stderr, /replace USERNAME/);
  }
  assert.equal(printedEntry(me, 'zed', '--os', 'macos').command, '/Applications/Trestle.app/Contents/MacOS/trestle');
  for (const [client, os, place] of [
    ['zed', 'macos', '~/.config/zed/settings.json'],
    ['vscode', 'macos', '~/Library/Application Support/Code/User/mcp.json'],
    ['goose', 'windows', '%APPDATA%\\Block\\goose\\config\\config.yaml'],
    ['hermes', 'windows', '%LOCALAPPDATA%\\hermes\\config.yaml'],
    ['claude-desktop', 'windows', '\\Packages\\Claude_*\\LocalCache\\Roaming\\Claude\\claude_desktop_config.json'],
  ]) {
    const { stderr } = printedEntry(me, client, '--os', os);
    assert.ok(stderr.includes(place), stderr);
  }
});

test('any text survives JSON, TOML and YAML', () => {
  const command = '/a "b" \\c\'\t\n\x7f\x85\u2028\ufeff#: é😀/trestle';
  for (const client of ['claude-code', 'codex', 'goose']) {
    assert.equal(commandLine(printedEntry(person(), client, '--command', command))[0], command);
  }
});

test('a value that the client would expand is refused, or escaped where that works', () => {
  const me = person();
  for (const [client, command] of [
    ['claude-code', '/${HOME}/trestle'],
    ['gemini', '/$HOME/trestle'],
    ['copilot', '/$HOME/trestle'],
    ['cursor', '/${env:HOME}/trestle'],
  ]) {
    const { stdout, stderr } = me.expect(1, 'config', client, '--command', command);
    assert.equal(stdout, '');
    assert.match(stderr, /for a variable and replace it/);
    assert.equal(printedEntry(me, 'codex', '--command', command).command, command);
  }
  assert.match(me.ok('config', 'opencode', '--command', '/{env:HOME}/trestle').stdout, /"\/\\u007benv:HOME\}\/trestle"/);
});

test('variables are forwarded by name, or a note says that they will not arrive', () => {
  const me = person({ PGHOST: 'db', PGPASSWORD: 'hunter2', SHOP_PASSWORD: 'hunter2' });
  me.ok('connection', 'add', 'shop', 'postgres://me@127.0.0.1:1/shop', '--password-env', 'SHOP_PASSWORD');
  const forwarded = (...source) => printedEntry(me, 'codex', ...source).env_vars;
  for (const name of ['SHOP_PASSWORD', 'DBUS_SESSION_BUS_ADDRESS', 'XDG_CONFIG_HOME']) assert.ok(forwarded().includes(name), name);
  for (const name of ['PGHOST', 'PGPASSWORD', 'PGUSER']) assert.ok(forwarded('--workbench').includes(name), name);
  assert.equal(printedEntry(me, 'cursor').env.SHOP_PASSWORD, '${env:SHOP_PASSWORD}');
  assert.equal(printedEntry(me, 'hermes').env.SHOP_PASSWORD, '${SHOP_PASSWORD}');
  assert.match(printedEntry(me, 'gemini').stderr, /will not pass .*SHOP_PASSWORD/);
  assert.match(printedEntry(me, 'claude-desktop').stderr, /may not pass .*SHOP_PASSWORD/);
  assert.match(me.ok('config', 'codex', '--shell', 'sh').stderr, /will not pass .*SHOP_PASSWORD/);
  assert.doesNotMatch(printedEntry(me, 'claude-code').stderr, /pass/);
  assert.match(printedEntry(me, 'zed', '--connection', 'shoop').stderr, /No connection named “shoop”/);
  for (const client of everyClient) {
    assert.doesNotMatch(JSON.stringify(printedEntry(me, client, '--workbench')), /hunter2/);
  }
});

test('a moved configuration folder is written into the entry', () => {
  const me = person();
  me.home.env.XDG_CONFIG_HOME = `${me.home.path}/moved`;
  assert.deepEqual(printedEntry(me, 'claude-desktop').env, { XDG_CONFIG_HOME: `${me.home.path}/moved` });
});

test('wrong usage says what is right', () => {
  const { expect, ok } = person();
  for (const [words, message] of [
    [[], /Name one of these clients: claude-code, /],
    [['codx'], /nearest names are: codex/],
    [['codex', '--os', 'beos'], /linux, macos or windows/],
    [['codex', '--shell', 'csh'], /sh, fish, powershell or cmd/],
    [['zed', '--shell', 'sh'], /Zed has no command that adds a server/],
    [['codex', '--command', 'trestle'], /full path/],
  ]) {
    const { stdout, stderr } = expect(2, 'config', ...words);
    assert.equal(stdout, '');
    assert.match(stderr, message);
  }
  ok('config', 'Codex', '--os', 'macOS', '--shell', 'PowerShell');
});
