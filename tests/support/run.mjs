// Runs test files a few at a time, prints what failed, and ends with "N passed, N failed".
import { spawn } from 'node:child_process';
import os from 'node:os';
import path from 'node:path';
import { parseArgs } from 'node:util';

import { makeFolder, root } from './system.mjs';

const { values: flags, positionals: files } = parseArgs({
  options: { lint: { type: 'boolean' }, sanitized: { type: 'string', multiple: true } },
  allowPositionals: true,
});
const build = process.env.TRESTLE_BUILD ?? 'build';
const FILE_TIMEOUT = Number(process.env.TEST_MINUTES ?? 12) * 60_000;

// Without always-malloc, GLib's slices hide leaks; without halt_on_error, UBSan only prints.
Object.assign(process.env, {
  G_SLICE: 'always-malloc',
  UBSAN_OPTIONS: 'halt_on_error=1:print_stacktrace=1',
  LSAN_OPTIONS: `suppressions=${root}/tests/support/leaks.txt:print_suppressions=0`,
});

function describeJob(file, folder) {
  const label = folder === 'build' ? file : `${file} (${folder})`;
  if (!file.endsWith('.c')) {
    const args = ['--test-reporter=tap', '--test-force-exit', '--test', file];
    return { label, command: process.execPath, args, env: { ...process.env, TRESTLE_BUILD: folder } };
  }
  const kept = Object.entries(process.env).filter(([name]) => !/^(XDG_|PG|DBUS_)/.test(name));
  const env = { HOME: makeFolder('home'), LANG: 'C.UTF-8', G_TEST_SRCDIR: `${root}/tests/unit` };
  const command = path.resolve(root, folder, 'tests/unit', path.basename(file, '.c'));
  return { label, command, args: ['--tap'], env: { ...Object.fromEntries(kept), ...env } };
}

/** Counts the tests in TAP. A suite is no test, and a skipped test has failed. */
function count(output, status) {
  const lines = [...output.matchAll(/^ *(not ok|ok) \d+ (.*)(\n +---\n.*\n +type: 'suite')?/gm)];
  const tests = lines.filter((line) => !line[3]);
  const passed = tests.filter((line) => line[1] === 'ok' && !/# (SKIP|TODO)/i.test(line[2])).length;
  const failed = tests.length - passed;
  return { passed, failed: failed || Number(status !== 0 || passed === 0) };
}

/** Leaves out the tests that passed. */
const showFailures = (output) =>
  output
    .replace(/^( *)ok \d+ [^#\n]*\n(\1 {2}---\n[^]*?\n\1 {2}\.\.\.\n)?/gm, '')
    .replace(/^ *# Subtest: .*\n/gm, '')
    .replace(/^(.*\(node:internal.*|[ #]*duration_ms.*| *failureType: .*| *type: 'test')\n/gm, '')
    .slice(-20_000);

const total = { passed: 0, failed: 0 };

async function runJob({ label, command, args, env }) {
  const started = Date.now();
  const child = spawn(command, args, { cwd: root, env, stdio: ['ignore', 'pipe', 'pipe'], timeout: FILE_TIMEOUT });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (output += text));
  const status = await new Promise((resolve) => {
    child.on('error', (error) => resolve(error.message));
    child.on('close', (code, signal) => resolve(code ?? signal));
  });
  const { passed, failed } = count(output, status);
  total.passed += passed;
  total.failed += failed;
  if (failed) console.log(`${showFailures(output)}\nExit status: ${status}`);
  const seconds = ((Date.now() - started) / 1000).toFixed(1);
  console.log(`${failed ? 'FAIL' : 'ok  '} ${label}: ${passed} of ${passed + failed}, ${seconds} s`);
}

const jobs = files.map((file) => describeJob(file, build));
jobs.push(...(flags.sanitized ?? []).map((file) => describeJob(file, 'build-asan')));
if (flags.lint) jobs.unshift({ label: 'linters', command: 'tests/support/lint.sh', args: [] });

// Tests spend much of their time waiting for servers, so one more runs than there are cores.
const workers = Number(process.env.TEST_JOBS ?? Math.min(os.availableParallelism() + 1, 8));
await Promise.all(
  Array.from({ length: workers }, async () => {
    while (jobs.length > 0) await runJob(jobs.shift());
  }),
);
console.log(`${total.passed} passed, ${total.failed} failed`);
process.exitCode = total.failed ? 1 : 0;
