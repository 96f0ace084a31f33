// The real manifest, less its downloads, on a stand-in runtime.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { test } from 'node:test';

import { startPostgres } from '../support/databases.mjs';
import { startKeyring } from '../support/keyring.mjs';
import { succeed } from '../support/packaging.mjs';
import { signIn } from '../support/settings.mjs';
import { cache, makeFolder, root, startProcess, waitFor } from '../support/system.mjs';
import { request } from '../support/trestle.mjs';
import { assertFrench, buildPackage, parseEntry, query } from './support.mjs';

const id = 'org.trestle.Trestle';
const home = makeFolder('home');
const stripped = { HOME: home, PATH: '/usr/bin:/usr/sbin' };
const desktop = { ...stripped, DBUS_SESSION_BUS_ADDRESS: 'unix:path=/run/user/0/bus' };
const keyring = await startKeyring();

/** Runs a command with a private /run, where the test's keyring is on the user's usual bus. */
function inSession(...command) {
  const script = 'mount -t tmpfs run /run && mkdir -p /run/user/0 && ln -s "$0" /run/user/0/bus && exec "$@"';
  return ['/usr/bin/unshare', '--mount', 'sh', '-c', script, `${keyring.bus.folder}/bus`, ...command];
}
const trestle = (args, options) => succeed(inSession('flatpak', 'run', id, ...args), { env: desktop, ...options });

/** What a client that passes on only HOME and PATH makes of the printed entry. */
function launchByEntry(...source) {
  const entry = parseEntry(trestle(['config', 'generic', ...source]));
  return [inSession(entry.command, ...entry.args), { ...stripped, ...entry.env }];
}

function buildAndInstall() {
  const manifest = JSON.parse(fs.readFileSync(`${root}/flatpak/${id}.json`, 'utf8'));
  const standIn = { runtime: 'org.example.StandIn', sdk: 'org.example.StandIn', 'runtime-version': '1' };
  const changes = { ...standIn, 'appstream-compose': false, modules: manifest.modules.slice(-1) };
  fs.writeFileSync(`${home}/manifest.json`, JSON.stringify({ ...manifest, ...changes }));

  const env = { ...stripped, TRESTLE_DEV_CACHE: cache, XDG_DATA_HOME: `${home}/.local/share` };
  succeed(['tests/packages/flatpak-runtime.sh'], { env });
  const bundle = buildPackage(['flatpak/package.sh', `${home}/manifest.json`], env);
  succeed(['flatpak', 'install', '--user', '--noninteractive', '--bundle', bundle], { env });
}
buildAndInstall();

test('it asks for the network, the home folder and the keyring, and nothing else', () => {
  const permissions = succeed(['flatpak', 'info', '--show-permissions', id], { env: stripped });
  assert.deepEqual(permissions.match(/.*=.*/g), ['shared=network;', 'filesystems=home;', 'org.freedesktop.secrets=talk']);
});

test('its menu entry opens the settings', () => {
  const file = `${home}/.local/share/flatpak/exports/share/applications/${id}.desktop`;
  assert.match(fs.readFileSync(file, 'utf8'), /^Exec=\S*flatpak run .*Trestle settings$/m);
});

test('it passes the smoke test', () => {
  succeed(inSession('tests/packages/smoke.sh', '--keychain', 'flatpak', 'run', id), { env: desktop });
});

test('the printed entry answers in a stripped environment, with a password from the keyring', async () => {
  const postgres = await startPostgres();
  const url = `postgres://postgres@127.0.0.1:${postgres.port}/postgres`;
  trestle(['connection', 'add', 'shop', url, '--password-stdin'], { input: postgres.password });
  assert.deepEqual(keyring.items().map(({ secret }) => secret), [postgres.password]);
  assert.deepEqual(await query(...launchByEntry(), 'shop', 'SELECT current_user'), [['postgres']]);
});

test('it ends with its client', { timeout: 120_000 }, async () => {
  const [[command, ...args], env] = launchByEntry();
  // Node closes a child's own stdin at its exit, which would end the server too.
  const holder = spawn('cat');
  const child = spawn(command, args, { env, stdio: [holder.stdout, 'pipe', 'inherit'] });
  holder.stdin.write(`${JSON.stringify(request(1, 'ping'))}\n`);
  await once(child.stdout, 'data');
  child.kill('SIGTERM');
  await once(child.stdout.resume(), 'close');
  assert.equal(holder.exitCode, null);
  holder.kill();
});

test("it finds the host's workspace and client files, also where XDG variables moved them", () => {
  const app = `${home}/.local/share/com.erdbuilderpro.app`;
  fs.mkdirSync(app);
  succeed(['sqlite3', `${app}/data.db`, '.read tests/fixtures/erdbpro-sqlite.sql']);
  assert.match(trestle(['call', '--desktop', 'workspace_list_files']), /"uid"/);

  trestle(['install', 'vscode'], { env: { ...desktop, XDG_CONFIG_HOME: `${home}/moved` } });
  const entry = JSON.parse(fs.readFileSync(`${home}/moved/Code/User/mcp.json`, 'utf8')).servers.trestle;
  assert.equal(entry.command, '/usr/bin/flatpak');
  assert.equal(entry.env.XDG_CONFIG_HOME, `${home}/moved`);
});

test('a second start of the settings finds the first, in another sandbox', async () => {
  const [command, ...args] = inSession('flatpak', 'run', '--die-with-parent', id, 'settings', '--no-browser');
  const first = startProcess(command, args, { env: desktop });
  const { origin } = new URL(await waitFor(() => first.output().match(/http:\S+(?=\n)/)[0], 'the address'));
  const address = trestle(['settings', '--no-browser'], { timeout: 60_000 }).trim();
  assert.equal(new URL(address).origin, origin);
  const api = await signIn(address);
  assert.match(JSON.stringify(await api('connections/list')), /"shop"/);
  await first.stop();
});

test('it speaks French', () => {
  assertFrench(inSession('flatpak', 'run', id), { env: { ...stripped, LANG: 'C.UTF-8', LANGUAGE: 'fr' } });
});
