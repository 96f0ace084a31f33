// `trestle install`, `uninstall` and `status`: which file they choose, and what they say.
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';

import { connectCommand, program } from '../../support/trestle.mjs';
import { clients, commandLine, copyProgram, makeClaudeState, modeOf, parse, person, read, write } from './support.mjs';

const states = (rows) => rows.map(({ status }) => status);
const servers = (entries) => JSON.stringify({ mcpServers: entries }, null, 2);

for (const [client, [, projectFile, key]] of Object.entries(clients)) {
  test(`${client}: install, status and uninstall at each scope`, () => {
    const { ok, expect, file, entry, status, project } = person();
    const scopes = [[file(client)]];
    if (projectFile) scopes.push([path.join(project, projectFile), '--project']);
    else assert.match(expect(2, 'install', client, '--project').stderr, /reads no file in a project/);
    for (const [where, ...scope] of scopes) {
      assert.match(ok('install', client, '--demo', '--dry-run', ...scope).stdout, /^\+ .*trestle[^]*Nothing was written/);
      assert.ok(!fs.existsSync(where));
      ok('install', client, '--demo', ...scope);
      assert.deepEqual(commandLine(entry(client, where)), [program, 'mcp', '--demo']);
      assert.deepEqual(status(client, ...scope).map((row) => [row.path, row.status]), [[where, 'installed']]);
      const { ino } = fs.statSync(where);
      assert.match(ok('install', client, '--demo', ...scope).stdout, /is up to date/);
      assert.equal(fs.statSync(where).ino, ino);
      ok('uninstall', client, ...scope);
      assert.deepEqual(parse(client, read(where))[key] ?? {}, {});
      assert.deepEqual(states(status(client, ...scope)), ['absent']);
    }
    assert.equal(modeOf(file(client)), 0o600);
  });
}

test('variables that move a client’s file are followed', () => {
  for (const [client, variable, below] of [
    ['claude-code', 'CLAUDE_CONFIG_DIR', '/.claude.json'],
    ['codex', 'CODEX_HOME', '/config.toml'],
    ['gemini', 'GEMINI_CLI_HOME', '/.gemini/settings.json'],
    ['opencode', 'XDG_CONFIG_HOME', '/opencode/opencode.json'],
    ['cline', 'CLINE_MCP_SETTINGS_PATH', ''],
    ['goose', 'GOOSE_PATH_ROOT', '/config/config.yaml'],
    ['copilot', 'COPILOT_HOME', '/mcp-config.json'],
  ]) {
    const { home, ok, entry } = person();
    home.env[variable] = `${home.path}/moved`;
    ok('install', client);
    assert.ok(entry(client, `${home.path}/moved${below}`), client);
  }
});

test('opencode: the .jsonc file wins, and an entry under mcp.servers is updated in place', () => {
  const { ok, file } = person();
  const jsonc = write(`${file('opencode')}c`, '{"mcp": {"servers": {"trestle": {"type": "local", "command": ["old"]}}}}');
  ok('install', 'opencode', '--demo');
  assert.deepEqual(JSON.parse(read(jsonc)).mcp, { servers: { trestle: { type: 'local', command: [program, 'mcp', '--demo'] } } });
  assert.ok(!fs.existsSync(file('opencode')));
});

test('opencode: an entry in the .json file is still found once there is a .jsonc', () => {
  const { ok, file, entry, status } = person();
  ok('install', 'opencode');
  write(`${file('opencode')}c`, '{}');
  assert.deepEqual(states(status('opencode')), ['installed']);
  ok('uninstall', 'opencode');
  assert.equal(entry('opencode'), undefined);
});

test('the packaged Claude Desktop has its real file edited', () => {
  const { home, ok, file, entry } = person();
  home.env.LOCALAPPDATA = `${home.path}/Local`;
  const real = write(`${home.path}/Local/Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming/Claude/claude_desktop_config.json`, '{}');
  write(file('claude-desktop'), '{}');
  assert.match(ok('install', 'claude-desktop').stderr, /Quit it first/);
  assert.equal(entry('claude-desktop', real).command, program);
  assert.equal(read(file('claude-desktop')), '{}');
});

test('with no client, those on the machine are listed', () => {
  const { home, ok, expect, file } = person();
  assert.match(ok('install').stdout, /^No AI client was found/);
  write(file('zed'), '{}');
  home.env.PATH = path.dirname(write(`${home.path}/bin/codex`, '', 0o755));
  assert.deepEqual(ok('install').stdout.match(/trestle install \S+/g), ['trestle install codex', 'trestle install zed']);
  assert.match(expect(2, 'install', 'jetbrains').stderr, /`trestle config jetbrains` prints/);
});

test('status tells each state', () => {
  const { ok, file, status } = person();
  const ours = { command: program, args: ['mcp', '--demo'] };
  for (const [text, state, detail] of [
    [servers({ other: ours }), 'absent'],
    [servers({ trestle: { ...ours, timeout: 5 } }), 'installed'],
    [servers({ trestle: { ...ours, command: '/bin/true' } }), 'different', /`trestle install cline --demo` updates it/],
    [servers({ trestle: { url: 'http://127.0.0.1:1/mcp' } }), 'different', /another program/],
    [servers({ trestle: { ...ours, disabled: true } }), 'disabled', /switched off/],
    [servers({ trestle: { ...ours, command: '/gone/trestle' } }), 'missing-program', /\/gone\/trestle, which does not exist/],
    ['{\n  "mcpServers": nope\n}', 'invalid', /line 2, column 17/],
  ]) {
    write(file('cline'), text);
    assert.deepEqual(states(status('cline')), [state]);
    if (detail) assert.match(ok('status').stdout, detail);
  }
  write(file('cline'), servers({ trestle: ours }));
  assert.deepEqual(states(status('cline', '--desktop')), ['different']);
});

test('a switch that the client keeps outside the entry is seen', () => {
  const { ok, file, home, project, status } = person();
  write(file('claude-code'), JSON.stringify({ projects: { [project]: { disabledMcpServers: ['trestle'] } } }));
  write(`${home.path}/.gemini/mcp-server-enablement.json`, '{"trestle": {"enabled": false}}');
  for (const client of ['claude-code', 'gemini']) {
    assert.match(ok('install', client).stderr, /switched off/);
    ok('install', client, '--workbench');
    assert.deepEqual(states(status(client)), ['disabled', 'installed']);
  }
});

test('what a person added to the entry is kept, and its values are never shown', () => {
  const { ok, file, entry } = person();
  const added = { env: { TRESTLE_DB_URL: 'postgres://me:hunter2@db/shop' }, timeout: 5, disabled: true };
  const old = { command: 'npx', args: ['--password', 'hunter2'], ...added };
  write(file('cline'), servers({ other: old, trestle: old }));
  const outputs = [ok('status'), ok('install', 'cline', '--demo')];
  assert.deepEqual(entry('cline'), { command: program, args: ['mcp', '--demo'], ...added });
  assert.match(outputs[1].stderr, /switched off/);
  outputs.push(ok('uninstall', 'cline'));
  for (const { stdout, stderr } of outputs) assert.doesNotMatch(stdout + stderr, /hunter2/);
});

test('a URL in place of a name reaches no file, and one in an entry is never shown', () => {
  const { ok, expect, file, entry, status } = person();
  const url = 'postgres://me:hunter2@db/shop';
  const outputs = [];
  for (const command of [['install', 'cursor'], ['config', 'cursor'], ['doctor'], ['mcp']]) {
    for (const option of ['--connection', '--workspace', '--allow']) outputs.push(expect(2, ...command, option, url));
  }
  for (const { stderr } of outputs) assert.match(stderr, /trestle connection add NAME URL/);
  assert.ok(!fs.existsSync(file('cursor')));

  for (const source of [[url], ['--connection', url]]) {
    write(file('cursor'), servers({ trestle: { command: program, args: ['mcp', ...source] } }));
    assert.deepEqual(states(status('cursor')), ['different']);
    outputs.push(ok('status'), ok('doctor'), ok('uninstall', 'cursor', '--dry-run'), ok('install', 'cursor'));
    assert.deepEqual(entry('cursor').args, ['mcp']);
  }
  for (const { stdout, stderr } of outputs) assert.doesNotMatch(stdout + stderr, /hunter2/);
});

test('an entry that could not work gets a note', () => {
  const { ok, file, project, status } = person();
  assert.match(ok('install', 'cursor', '--workspace', 'data.db').stderr, /There is no file \S+data.db/);
  write(`${project}/data.db`, '');
  assert.deepEqual(status('cursor')[0].notes, []);

  assert.match(ok('install', 'cursor', '--workbench').stderr, /will not start unless .* --connection NAME/);
  assert.match(status('cursor', '--workbench')[0].notes.join(), /will not start/);
  write(file('cursor'), read(file('cursor')).replace('${env:PGDATABASE}', 'shop'));
  assert.deepEqual(status('cursor', '--workbench')[0].notes, []);
  assert.equal(person({ PGDATABASE: 'shop', PGUSER: 'me' }).ok('install', 'cursor', '--workbench').stderr, '');
  assert.match(person({ PGDATABASE: '', PGUSER: 'me' }).ok('install', 'cursor', '--workbench').stderr, /will not start/);
});

test('two entries for one source are warned of', () => {
  const { ok, file, project, status } = person();
  const twin = (...source) => ({ erd: { command: '/usr/bin/trestle', args: ['mcp', ...source] } });
  write(file('claude-code'), JSON.stringify({ projects: { [project]: { mcpServers: twin('--demo') } } }));
  assert.match(ok('install', 'claude-code', '--demo').stderr, /“erd” .* starts two Trestles/);
  write(`${project}/.cursor/mcp.json`, servers(twin('--desktop')));
  assert.doesNotMatch(ok('install', 'cursor', '--demo').stderr, /two Trestles/);
  ok('install', 'cursor', '--desktop');
  assert.match(status('cursor')[0].notes.join(), /two Trestles/);
  ok('install', 'copilot', '--demo');
  assert.match(ok('install', 'vscode', '--demo').stderr, /mcp-config.json .* two Trestles/);
});

test('the workbench is an entry of its own', () => {
  const { ok, file } = person();
  const names = () => Object.keys(parse('codex', read(file('codex'))).mcp_servers ?? {});
  ok('install', 'codex');
  ok('install', 'codex', '--workbench');
  assert.deepEqual(names(), ['trestle', 'trestle-workbench']);
  assert.match(ok('uninstall', 'codex').stderr, /“trestle-workbench” is still there/);
  ok('uninstall', 'codex', '--workbench');
  assert.deepEqual(names(), []);
});

test('one name is never stdio in one of Codex’s files and HTTP in the other', () => {
  const http = '[mcp_servers.trestle]\nurl = "http://127.0.0.1:1/mcp"\n';
  for (const scope of [[], ['--project']]) {
    const { expect, ok, file, project, entry } = person();
    const files = [file('codex'), `${project}/.codex/config.toml`];
    const [own, other] = scope.length ? files.reverse() : files;
    write(other, http);
    assert.match(expect(1, 'install', 'codex', ...scope).stderr, /one has a URL and the other a command/);
    assert.ok(!fs.existsSync(own));
    write(other, '');
    write(own, `${http}http_headers = { Authorization = "Bearer x" }\n`);
    ok('install', 'codex', '--demo', ...scope);
    assert.deepEqual(entry('codex', own), { command: program, args: ['mcp', '--demo'] });
  }
});

test('a link into a versioned folder still starts after an update', async () => {
  const { home, entry } = person();
  const link = `${home.path}/bin/trestle`;
  const release = (version) => {
    fs.rmSync(`${home.path}/Cellar`, { recursive: true, force: true });
    fs.rmSync(link, { force: true });
    fs.mkdirSync(path.dirname(link), { recursive: true });
    fs.symlinkSync(copyProgram(`${home.path}/Cellar/trestle/${version}/bin`), link);
  };
  release('1.0');
  execFileSync('trestle', ['install', 'cursor', '--demo'], { env: { ...home.env, PATH: path.dirname(link) } });
  execFileSync(link, ['install', 'zed', '--demo'], { env: home.env });
  release('1.1');
  assert.match(String(execFileSync(fs.realpathSync(link), ['install', 'zed', '--demo'], { env: home.env })), /up to date/);
  assert.deepEqual([entry('cursor').command, entry('zed').command], [link, link]);
  await (await connectCommand({ ...entry('cursor'), env: home.env })).close();
});

test('a link stays a link, the mode stays, and the backup is private', () => {
  const { home, ok, file, entry } = person();
  const real = write(`${home.path}/dotfiles/claude.json`, '{"theme": "dark"}', 0o640);
  fs.symlinkSync('dotfiles/claude.json', file('claude-code'));
  const backup = ok('install', 'claude-code').stdout.match(/is kept in (.*)\.\n/)[1];
  assert.ok(fs.lstatSync(file('claude-code')).isSymbolicLink());
  assert.equal(entry('claude-code', real).command, program);
  assert.deepEqual([modeOf(real), modeOf(backup), read(backup)], [0o640, 0o600, '{"theme": "dark"}']);
  assert.deepEqual(fs.readdirSync(path.dirname(real)), ['claude.json']);
});

test('a read-only file, a folder and a file past the limit are refused', () => {
  const { expect, file } = person();
  write(file('zed'), '{}', 0o444);
  assert.match(expect(1, 'install', 'zed').stderr, /Cannot write .* Nothing was changed/);
  fs.mkdirSync(file('cursor'), { recursive: true });
  assert.match(expect(1, 'install', 'cursor').stderr, /not a regular file/);
  fs.truncateSync(write(file('codex'), ''), 5 << 20);
  assert.match(expect(1, 'install', 'codex').stderr, /larger than the 4 MiB/);
});

test('a write that fails or is killed half way leaves the file whole', () => {
  const { home, ok, file } = person();
  const text = makeClaudeState(1);
  const state = write(file('claude-code'), text);
  const size = fs.statSync(state).size;
  // The limit on a file's size stops the backup first, and then only the longer new file.
  for (const limit of [size >> 1, size + 10]) {
    for (const [trap, outcome] of [['trap "" XFSZ', 1], [':', 'SIGXFSZ']]) {
      const script = `${trap}; exec /usr/bin/prlimit --core=0 --fsize=${limit} "$0" install claude-code`;
      const { status, signal } = spawnSync('/bin/sh', ['-c', script, program], { env: home.env });
      assert.equal(status ?? signal, outcome);
      assert.ok(read(state) === text);
    }
  }
  ok('install', 'claude-code');
  assert.deepEqual(fs.readdirSync(home.path).filter((name) => name.startsWith('.claude')), ['.claude.json']);
});
