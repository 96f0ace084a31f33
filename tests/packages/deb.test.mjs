import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';

import { startMysql, startPostgres } from '../support/databases.mjs';
import { succeed, version } from '../support/packaging.mjs';
import { makeCertificate, makeFolder, root } from '../support/system.mjs';
import { assertFrench, buildPackage, needPackages, parseEntry, query } from './support.mjs';

const system = makeFolder('debian');
const helper = `${root}/tests/packages/debian-root.sh`;
const inside = (...command) => [helper, 'run', system, ...command];

needPackages('lintian');
const deb = buildPackage(['./dev', 'package', 'deb']);
succeed([helper, 'install', system, deb]);

test('lintian has no error or warning', () => {
  assert.equal(succeed(['lintian', '--fail-on', 'error,warning', deb]), '');
});

test('it has the version of meson.build, and the files that a desktop and the shells look for', () => {
  assert.equal(succeed(['dpkg-deb', '--field', deb, 'Version']), `${version}\n`);
  for (const file of [
    'applications/org.trestle.Trestle.desktop',
    'metainfo/org.trestle.Trestle.metainfo.xml',
    'icons/hicolor/scalable/apps/org.trestle.Trestle.svg',
    'man/man1/trestle.1.gz',
    'bash-completion/completions/trestle',
    'zsh/vendor-completions/_trestle',
    'fish/vendor_completions.d/trestle.fish',
  ])
    assert.ok(fs.existsSync(`${system}/usr/share/${file}`), file);
});

test('an ordinary user passes the smoke test, which runs the demo', () => {
  assert.notEqual(succeed(inside('id', '-u')), '0\n');
  succeed(['tests/packages/smoke.sh', ...inside('trestle')]);
});

test("the printed entry answers from PostgreSQL and MySQL 8, verified against the system's roots", async () => {
  const entry = parseEntry(succeed(inside('trestle', 'config', 'generic')));
  assert.equal(entry.command, '/usr/bin/trestle');
  const tls = makeCertificate();
  const servers = [await startPostgres({ tls }), await startMysql({ tls })];
  const ask = (server) =>
    query(inside(`TRESTLE_DB_URL=${server.url()}?sslmode=verify-full`, entry.command, ...entry.args), {}, 'default', 'SELECT 6 * 7');
  for (const server of servers) await assert.rejects(ask(server), /certificate/);
  fs.copyFileSync(tls.ca, `${system}/usr/local/share/ca-certificates/test.crt`);
  succeed(['chroot', system, 'update-ca-certificates']);
  for (const server of servers) assert.deepEqual(await ask(server), [[42]]);
});

test('it speaks French', () => assertFrench(inside('env', 'LANGUAGE=fr', 'LANG=C.UTF-8', 'trestle')));
