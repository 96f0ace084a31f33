// Editing Claude Code's ~/.claude.json, at a large size and at ten times that.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';

import { makeClaudeState, write } from '../../e2e/clients/support.mjs';
import { makeHome, program } from '../../support/trestle.mjs';
import { interleave, report, timed } from '../measure.mjs';

const commands = { install: /Added/, status: /installed/, uninstall: /Removed/ };

export default async function () {
  const rows = [];
  for (const megabytes of [2, 20]) {
    const home = makeHome();
    const file = write(`${home.path}/.claude.json`, makeClaudeState(megabytes));
    const { size } = fs.statSync(file);
    const peaks = [];
    const jobs = Object.entries(commands).map(([command, expected], index) => () =>
      timed(() => {
        const args = ['-f', '%M', program, command, 'claude-code', '--demo'];
        const { stdout, stderr } = spawnSync('/usr/bin/time', args, { env: home.env, cwd: home.path, encoding: 'utf8' });
        assert.match(stdout, expected);
        peaks[index] = Number(stderr) / 1024;
      }),
    );
    const times = await interleave(jobs, { rounds: 5 });
    assert.equal(fs.statSync(file).size, size);
    rows.push([size / 1e6, ...times.flatMap((ms, index) => [ms, peaks[index]])]);
  }
  report('Editing ~/.claude.json', ['Size, MB', ...Object.keys(commands).flatMap((name) => [`${name}, ms`, 'Peak MiB'])], rows);
}
