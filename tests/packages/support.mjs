// What the tests of the packages share. They need root, for chroot and for private mounts.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';

import { succeed } from '../support/packaging.mjs';
import { makeFolder } from '../support/system.mjs';
import { connectCommand, run } from '../support/trestle.mjs';

assert.equal(process.getuid(), 0, 'Run `./dev test packages` as root.');

export const needPackages = (...names) =>
  succeed(['bash', '-c', '. tests/support/setup.sh && need_packages "$@"', 'bash', ...names]);

/** Runs a package script, and returns the one file that it made. */
export function buildPackage(command, env) {
  const dist = makeFolder('dist');
  succeed(command, { env: { ...process.env, ...env, TRESTLE_DIST: dist } });
  const files = fs.readdirSync(dist);
  assert.equal(files.length, 1);
  return path.join(dist, files[0]);
}

/** The entry in the output of `trestle config generic`. */
export const parseEntry = (text) => JSON.parse(text).mcpServers.trestle;

/** Starts `argv` as the official client does, and returns the rows of one query. */
export async function query([command, ...args], env, catalog, sql) {
  const mcp = await connectCommand({ command, args, env });
  try {
    return (await mcp.json('db_query_read_only', { catalog_id: catalog, sql })).rows;
  } finally {
    await mcp.close();
  }
}

/** The help must be what the build folder's program prints in French, accents and all. */
export function assertFrench(trestle, options) {
  const french = run(['--help'], { env: { LANGUAGE: 'fr' } }).stdout;
  assert.match(french, /données/);
  assert.equal(succeed([...trestle, '--help'], options), french);
}
