// The macOS sources, compiled and linked on Linux, and the app laid out around them. Nothing runs.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { before, test } from 'node:test';

import { succeed, version } from '../../support/packaging.mjs';
import { makeFolder, root } from '../../support/system.mjs';

const check = `${root}/build-packages/macos-check`;
const contents = `${check}/NotRunnable.app/Contents`;
const dist = makeFolder('dist');
const env = { ...process.env, TRESTLE_DIST: dist };

before(() => succeed(['./dev', 'check-macos'], { env }));

test('every source is compiled, but those of other systems', () => {
  const commands = JSON.parse(fs.readFileSync(`${check}/build/compile_commands.json`, 'utf8'));
  const compiled = new Set(commands.map(({ file }) => file.replace(/^(\.\.\/)+/, '')));
  const sources = fs.globSync('src/**/*.c', { cwd: root });
  assert.deepEqual(
    sources.filter((file) => !compiled.has(file) && !file.includes('windows')),
    ['src/platform/keychain/secret-service.c'],
  );
});

test('the program is a Mach-O file that uses the Keychain', () => {
  const program = `${contents}/MacOS/trestle`;
  assert.match(succeed(['llvm-objdump', '--macho', '--private-header', program]), /MH_MAGIC_64 +X86_64 .* EXECUTE/);
  assert.match(succeed(['llvm-nm', '--undefined-only', program]), /^_SecItemCopyMatching$/m);
});

test('Info.plist names files that the app has, and the version', () => {
  const script = 'import json, plistlib, sys; print(json.dumps(plistlib.load(open(sys.argv[1], "rb"))))';
  const info = JSON.parse(succeed(['python3', '-c', script, `${contents}/Info.plist`]));
  assert.equal(info.CFBundleIdentifier, 'org.trestle.Trestle');
  assert.equal(info.CFBundlePackageType, 'APPL');
  assert.deepEqual([info.CFBundleVersion, info.CFBundleShortVersionString], [version, version]);
  assert.match(info.LSMinimumSystemVersion, /^\d+\.\d+$/);
  fs.accessSync(`${contents}/MacOS/${info.CFBundleExecutable}`, fs.constants.X_OK);
  assert.match(succeed(['icns2png', '--list', `${contents}/Resources/${info.CFBundleIconFile}`]), /512x512/);
});

test('the app has the translations, the licence, and the folders where the program looks for modules', () => {
  for (const file of [
    'Resources/locale/fr/LC_MESSAGES/trestle.mo',
    'Resources/licenses/trestle.txt',
    'Frameworks',
    'PlugIns/gio',
    'PlugIns/mariadb',
  ])
    assert.ok(fs.existsSync(`${contents}/${file}`), file);
});

test('nothing made on Linux passes for a release', () => {
  succeed(['./dev', 'package', 'dmg'], { env, status: 1 });
  assert.deepEqual(fs.readdirSync(dist), []);
});
