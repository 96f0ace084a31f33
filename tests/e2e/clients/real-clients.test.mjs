// The real AI clients start Trestle from the entry that it installed. Each runs with a new home
// folder, no login and no network.
import assert from 'node:assert/strict';
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import readline from 'node:readline';
import { test } from 'node:test';

import { makeFolder, root } from '../../support/system.mjs';
import { copyProgram, person, write } from './support.mjs';

execFileSync('bash', ['-c', '. tests/support/setup.sh && need_node_modules "$root/tests/support/ai-clients"'], { cwd: root });
const trestle = copyProgram(`${makeFolder('program')}/Zoë's "own" tools`);
const PATH = `${root}/tests/support/ai-clients/node_modules/.bin:${process.env.PATH}`;
const offline = ['--map-root-user', '--net', '--pid', '--kill-child'];

/** `prepare` writes the client's file as it was before Trestle came. */
function installFor(client, prepare, variables) {
  const { home, project, file } = person();
  const options = { cwd: project, env: { HOME: home.path, PATH, ...variables }, encoding: 'utf8', timeout: 300_000 };
  write(file(client), prepare(project));
  execFileSync(trestle, ['install', client, '--demo'], { ...options, env: home.env });
  return options;
}

function listServers(program, options) {
  const { stdout, stderr } = spawnSync('unshare', [...offline, program, 'mcp', 'list'], options);
  return stdout + stderr;
}

test('Claude Code connects', () => {
  const trusting = (project) => JSON.stringify({ projects: { [project]: { hasTrustDialogAccepted: true } } });
  assert.match(listServers('claude', installFor('claude-code', trusting)), /^trestle: .*Zoë's.* ✔ Connected/m);
});

test('Gemini CLI connects', () => {
  const options = installFor('gemini', () => '// mine\n{}\n', { GEMINI_CLI_TRUST_WORKSPACE: 'true' });
  assert.match(listServers('gemini', options), /trestle: .*Zoë's.* - Connected/);
});

test('opencode connects', () => {
  assert.match(listServers('opencode', installFor('opencode', () => '{\n  // mine\n}\n')), /✓ trestle \S*connected/);
});

test('Codex connects and gets the tools', async () => {
  const options = installFor('codex', () => '# mine\n');
  const codex = spawn('unshare', [...offline, 'codex', 'app-server'], { ...options, killSignal: 'SIGKILL', stdio: ['pipe', 'pipe', 'ignore'] });
  const ended = new Promise((resolve) => codex.on('close', resolve));
  for (const message of [
    { id: 1, method: 'initialize', params: { clientInfo: { name: 'test', version: '1' } } },
    { method: 'initialized' },
    { id: 2, method: 'mcpServerStatus/list', params: {} },
  ]) {
    codex.stdin.write(`${JSON.stringify(message)}\n`);
  }
  let servers = [];
  for await (const line of readline.createInterface({ input: codex.stdout })) {
    const { id, result } = JSON.parse(line);
    if (id !== 2) continue;
    servers = result.data;
    codex.kill('SIGKILL');
  }
  await ended;
  assert.ok(servers.find(({ name }) => name === 'trestle')?.tools.db_query_read_only, JSON.stringify(servers));
});
