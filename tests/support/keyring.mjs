// A real gnome-keyring on a session bus of its own, for one test file.
//
//   const keyring = await startKeyring();
//   run(['connection', 'add', ...], { home, env: keyring.env });
//   keyring.items();                               // [{ item, label, secret }]
//   keyring.lock(); await keyring.unlock();        // also freeze(), thaw(), stop(), forget()
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';

import { makeFolder, startProcess, waitFor } from './system.mjs';

const service = 'org.freedesktop.secrets';

/** A session bus that can start no service, so it has no keychain and nothing ever prompts. */
export async function startBus() {
  const folder = makeFolder('bus');
  const socket = path.join(folder, 'bus');
  const config = path.join(folder, 'session.conf');
  const policy = '<allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/>';
  fs.writeFileSync(
    config,
    `<busconfig><type>session</type><listen>unix:path=${socket}</listen>
     <policy context="default">${policy}</policy></busconfig>`,
  );
  const daemon = startProcess('dbus-daemon', ['--nofork', `--config-file=${config}`]);
  await waitFor(() => fs.existsSync(socket), 'the session bus');
  return { folder, daemon, env: { DBUS_SESSION_BUS_ADDRESS: `unix:path=${socket}` } };
}

export async function startKeyring() {
  const bus = await startBus();
  const env = { ...bus.env, PATH: process.env.PATH, HOME: makeFolder('keyring'), XDG_RUNTIME_DIR: bus.folder };
  const run = (command, ...args) => execFileSync(command, args, { env, encoding: 'utf8', stdio: 'pipe' });
  const call = (name, object, method, ...args) =>
    run('gdbus', 'call', '--session', '-d', name, '-o', object, '-m', method, ...args);
  const hasService = () => call('org.freedesktop.DBus', '/', 'org.freedesktop.DBus.NameHasOwner', service).includes('true');
  const login = '/org/freedesktop/secrets/collection/login';
  const passwordFile = path.join(env.HOME, 'password');
  fs.writeFileSync(passwordFile, 'test-only');
  let daemon;

  async function stop() {
    await daemon?.stop('SIGKILL');
    daemon = undefined;
    await waitFor(() => !hasService(), 'the keyring to end');
  }

  /** Without `unlocked`, it is as after a login that gave the keyring no password. */
  async function restart({ unlocked = true } = {}) {
    await stop();
    const script = `exec gnome-keyring-daemon --foreground --components=secrets ${unlocked ? '--unlock' : ''} <"$0"`;
    daemon = startProcess('sh', ['-c', script, passwordFile], { env });
    await waitFor(() => call(service, login, 'org.freedesktop.DBus.Properties.Get', 'org.freedesktop.Secret.Collection', 'Locked'), 'the keyring');
  }

  function items() {
    const listing = run('sh', '-c', 'secret-tool search --all application trestle 2>&1');
    const field = (name) => [...listing.matchAll(new RegExp(`^${name} = (.*)$`, 'gm'))].map((match) => match[1]);
    const [ids, labels, secrets] = ['attribute.item', 'label', 'secret'].map(field);
    return ids.map((item, index) => ({ item, label: labels[index], secret: secrets[index] }));
  }

  await restart();
  return {
    env: bus.env,
    bus,
    stop,
    restart,
    unlock: restart,
    lock: () => call(service, '/org/freedesktop/secrets', 'org.freedesktop.Secret.Service.Lock', `[objectpath '${login}']`),
    freeze: () => process.kill(daemon.pid, 'SIGSTOP'),
    thaw: () => process.kill(daemon.pid, 'SIGCONT'),
    forget: () => items().length > 0 && run('secret-tool', 'clear', 'application', 'trestle'),
    items,
  };
}
