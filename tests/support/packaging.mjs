// What the quick and the slow tests of the packages share.
//
//   succeed(['desktop-file-validate', file], { env, input, status });   // gives standard output
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';

import { root } from './system.mjs';

export const version = fs.readFileSync(`${root}/meson.build`, 'utf8').match(/^ {2}version: '(.*)'/m)[1];

/** Returns what a command printed, and fails unless it ends with `status`. */
export function succeed([command, ...args], { status = 0, ...options } = {}) {
  const result = spawnSync(command, args, { cwd: root, encoding: 'utf8', maxBuffer: 2 ** 28, ...options });
  const printed = `${result.stdout}${result.stderr}`.slice(-6000);
  assert.equal(result.status, status, `${command} ${args.join(' ')}\n${result.error ?? printed}`);
  return result.stdout;
}
