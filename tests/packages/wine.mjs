// A private Wine, as Windows 10, for a user whose name has a space and an accent.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';

import { succeed } from '../support/packaging.mjs';
import { makeFolder } from '../support/system.mjs';
import { needPackages } from './support.mjs';

export function startWine() {
  needPackages('wine', 'wine64');
  const folder = makeFolder('wine');
  const user = 'Zoë Martin';
  const env = {
    PATH: '/usr/bin:/bin',
    HOME: folder,
    USER: user,
    LC_ALL: 'C.UTF-8',
    WINEPREFIX: `${folder}/prefix`,
    WINEDEBUG: '-all',
    WINEDLLOVERRIDES: 'mscoree,mshtml,winemenubuilder.exe=',
  };
  // The first program starts Wine's services, which would hold its pipes open. So it gets none,
  // and the server stays until stop().
  fs.mkdirSync(env.WINEPREFIX);
  succeed(['wineserver', '--persistent'], { env, stdio: 'ignore' });
  succeed(['wine', 'wineboot', '--init'], { env, stdio: 'ignore' });
  succeed(['wine', 'winecfg', '-v', 'win10'], { env, stdio: 'ignore' });
  return {
    env,
    profile: `C:\\users\\${user}`,
    run: (command, options) =>
      succeed(['wine', ...command], { timeout: 240_000, ...options, env: { ...env, ...options?.env } }),
    /** Where a path on C: is on this machine. */
    path: (windowsPath) => `${env.WINEPREFIX}/drive_c${windowsPath.slice(2).replaceAll('\\', '/')}`,
    /** What Windows calls a path of this machine. */
    outside: (file) => `Z:${file.replaceAll('/', '\\')}`,
    /** Adds an X509Certificate to the user's root store, as the registry keeps it. */
    trust(certificate) {
      const property = (id, data) => Buffer.concat([Buffer.from(new Uint32Array([id, 1, data.length]).buffer), data]);
      const hash = certificate.fingerprint.replaceAll(':', '');
      const blob = Buffer.concat([property(3, Buffer.from(hash, 'hex')), property(32, certificate.raw)]);
      const key = `HKCU\\Software\\Microsoft\\SystemCertificates\\Root\\Certificates\\${hash}`;
      this.run(['reg', 'add', key, '/v', 'Blob', '/t', 'REG_BINARY', '/d', blob.toString('hex')]);
    },
    stop: () => spawnSync('wineserver', ['--kill'], { env }),
  };
}
