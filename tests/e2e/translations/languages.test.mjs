// French and Indonesian really appear, in the commands, the settings page and the desktop files.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { test } from 'node:test';

import { startSettings } from '../../support/settings.mjs';
import { makeFolder } from '../../support/system.mjs';
import { buildFolder, connect, run } from '../../support/trestle.mjs';

const LOCPATH = makeFolder('locales');
const languages = {
  fr: { locale: 'fr_FR', usage: /^Utilisation/, refusal: /Ce client n’existe pas/, connections: 'Connexions', name: 'Paramètres' },
  id: { locale: 'id_ID', usage: /^Penggunaan/, refusal: /Klien itu tidak ada/, connections: 'Koneksi', name: 'Pengaturan' },
};

for (const [code, { locale, usage, refusal, connections, name }] of Object.entries(languages)) {
  const env = { LOCPATH, LANG: `${locale}.UTF-8` };
  execFileSync('localedef', ['-i', locale, '-f', 'UTF-8', `${LOCPATH}/${env.LANG}`]);

  test(`${code}: the commands`, () => {
    assert.match(run(['--help'], { env }).stdout, usage);
    assert.match(run(['install', 'codx'], { env }).stderr, refusal);
  });

  test(`${code}: what programs read stays as it is`, async () => {
    for (const args of [['config', 'codex', '--demo'], ['call', '--demo', 'workspace_list_files']]) {
      const withoutTimes = (options) => run(args, options).stdout.replace(/\d{4}-\d\d-\d\d[^"]*/g, '');
      assert.equal(withoutTimes({ env }), withoutTimes({}));
    }
    assert.equal(JSON.parse(run(['status', 'codex', '--json'], { env }).stdout)[0].status, 'absent');
    const [english, translated] = await Promise.all([connect(['--demo']), connect(['--demo'], { env })]);
    assert.deepEqual(translated.tools, english.tools);
    assert.deepEqual((await translated.json('db_query_read_only', { sql: 'SELECT 1.5' })).rows, [['1.5']]);
    await Promise.all([english.close(), translated.close()]);
  });

  test(`${code}: the settings page`, async () => {
    const server = await startSettings({ env });
    const { language, messages } = await (await fetch(`${server.origin}/messages.json`)).json();
    assert.deepEqual([language, messages.Connections], [code, connections]);
    await server.stop();
  });

  test(`${code}: the desktop files`, () => {
    const built = (suffix) => fs.readFileSync(`${buildFolder}/data/desktop/org.trestle.Trestle.${suffix}`, 'utf8');
    assert.ok(built('desktop').includes(`GenericName[${code}]=${name}`));
    assert.ok(built('metainfo.xml').includes(`<summary xml:lang="${code}">`));
  });
}
