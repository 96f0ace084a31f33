// Each catalog translates every message of today's source. `po/update.sh` lists what is missing.
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { test } from 'node:test';

import { makeFolder, root } from '../../support/system.mjs';

const template = `${makeFolder('po')}/trestle.pot`;
execFileSync(`${root}/po/update.sh`, [template]);

for (const language of fs.readFileSync(`${root}/po/LINGUAS`, 'utf8').match(/\S+/g)) {
  test(`${language} is complete, with the same placeholders`, () => {
    const catalog = `${root}/po/${language}.po`;
    for (const [command, ...args] of [
      ['msgcmp', catalog, template],
      ['msgfmt', '--check', '--output-file=/dev/null', catalog],
    ]) {
      const { status, stderr } = spawnSync(command, args, { encoding: 'utf8' });
      assert.equal(status, 0, stderr);
    }
    assert.match(fs.readFileSync(catalog, 'utf8'), /^#.*model-translated/im);
  });
}
