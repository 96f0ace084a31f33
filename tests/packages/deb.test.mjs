import assert from 'node:assert/strict';
import fs from 'node:fs';
import { before, test } from 'node:test';

import { startMysql } from '../support/databases.mjs';
import { succeed, version } from '../support/packaging.mjs';
import { makeFolder, root } from '../support/system.mjs';
import { assertFrench, buildPackage, needPackages, parseEntry, query } from './support.mjs';

const system = makeFolder('debian');
const helper = `${root}/tests/packages/debian-root.sh`;
const inside = (...command) => [helper, 'run', system, ...command];
let deb;

before(() => {
  needPackages('lintian');
  deb = buildPackage(['debian/package.sh']);
  succeed([helper, 'install', system, deb]);
});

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

test('the printed entry answers a client, from MySQL 8', async () => {
  const entry = parseEntry(succeed(inside('trestle', 'config', 'generic')));
  assert.equal(entry.command, '/usr/bin/trestle');
  const mysql = await startMysql();
  const command = inside(`TRESTLE_DB_URL=${mysql.url()}`, entry.command, ...entry.args);
  assert.deepEqual(await query(command, {}, 'default', 'SELECT 6 * 7'), [[42]]);
});

test('it speaks French', () => assertFrench(inside('env', 'LANGUAGE=fr', 'LANG=C.UTF-8', 'trestle')));
