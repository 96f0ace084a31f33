// The printed add commands, run by real shells against a stand-in that records its arguments.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';

import { condaProgram, makeFolder } from '../../support/system.mjs';
import { makeHome, run } from '../../support/trestle.mjs';
import { makeRandom, write } from './support.mjs';

const home = makeHome();
const pwsh = `${condaProgram('powershell')}/bin/pwsh`;
const recorder = `#!/bin/sh\nprintf '%s\\0' "$@"; echo\n`;
const pieces = [...' \'"\\$`!%&|;<>(){}[]*?~#=@,^-é😀‘’‚‛“”–\u00a0', '$HOME', '$(id)', '--', '\\\\', '1e3', '0x10', 'a', 'b'];

/** The lines that Trestle prints for random arguments, with what Codex must then receive. */
function makeCases(shell) {
  const { pick, several } = makeRandom(4);
  const word = () => several(1, 5, () => pick(...pieces)).join('');
  const cases = [];
  for (let turn = 0; turn < 60; turn++) {
    const [command, ...names] = [`/${word()}`, ...several(1, 3, word)];
    const options = ['--command', command, ...names.map((name) => `--allow=${name}`)];
    const { status, stdout, stderr } = run(['config', 'codex', '--shell', shell, ...options], { home });
    if (status === 0) {
      const expected = ['mcp', 'add', 'trestle', '--', command, 'mcp', ...names.flatMap((name) => ['--allow', name])];
      cases.push({ line: stdout, expected });
    } else {
      assert.equal(shell, 'powershell', stderr);
      assert.match(stderr, /which Windows PowerShell would change/);
      assert.ok([command, ...names].some((text) => /"|\s.*\\$|^--%$/.test(text)), options.join(' '));
    }
  }
  assert.ok(cases.length > 30);
  return cases;
}

function checkArrival(cases, shell, options, { launcher, preamble = '' } = {}) {
  const folder = makeFolder('shell');
  write(`${folder}/${launcher ? 'record' : 'codex'}`, recorder, 0o755);
  if (launcher) write(`${folder}/codex.ps1`, launcher, 0o755);
  const script = write(`${folder}/script.ps1`, preamble + cases.map(({ line }) => line).join(''));
  const offline = { POWERSHELL_TELEMETRY_OPTOUT: '1', POWERSHELL_UPDATECHECK: 'Off' };
  const env = { ...home.env, ...offline, PATH: `${folder}:/usr/bin:/bin` };
  const lines = execFileSync(shell, [...options, script], { env, cwd: folder, encoding: 'utf8' }).split('\0\n');
  assert.deepEqual(lines.slice(0, -1).map((line) => line.split('\0')), cases.map(({ expected }) => expected));
}

test('random arguments survive sh and bash', () => {
  const cases = makeCases('sh');
  checkArrival(cases, 'sh', []);
  checkArrival(cases, 'bash', []);
});

test('random arguments survive fish', () => checkArrival(makeCases('fish'), 'fish', ['--no-config']));

test('random arguments and "--" survive PowerShell, also through a .ps1 launcher as npm makes them', () => {
  const cases = makeCases('powershell');
  const options = ['-NoProfile', '-NonInteractive', '-File'];
  const launcher = '& "$PSScriptRoot/record" $args\n';
  checkArrival(cases, pwsh, options);
  checkArrival(cases, pwsh, options, { launcher });
  checkArrival(cases, pwsh, options, { launcher, preamble: '$PSNativeCommandArgumentPassing = "Legacy"\n' });
});

test('each client gets its own form of the command', () => {
  for (const [client, line] of Object.entries({
    'claude-code': "claude mcp add --scope user trestle -- '/a b' mcp --demo",
    gemini: "gemini mcp add -s user trestle '/a b' -- mcp --demo",
    opencode: "opencode mcp add trestle -- '/a b' mcp --demo",
    copilot: "copilot mcp add trestle -- '/a b' mcp --demo",
    cline: "cline mcp add trestle --yes -- '/a b' mcp --demo",
    hermes: "hermes mcp add trestle --command '/a b' --args mcp --demo",
    vscode: `code --add-mcp '{"type": "stdio", "command": "/a b", "args": ["mcp", "--demo"], "name": "trestle"}'`,
  })) {
    assert.equal(run(['config', client, '--demo', '--shell', 'sh', '--command', '/a b'], { home }).stdout, `${line}\n`);
  }
});

test('cmd gets double quotes, and what a shell would change is refused', () => {
  const config = (shell, command) => run(['config', 'codex', '--os', 'windows', '--shell', shell, '--command', command], { home });
  assert.equal(config('cmd', 'C:\\R&D (x)\\').stdout, 'codex mcp add trestle -- "C:\\R&D (x)\\\\" mcp\n');
  for (const [shell, command, reason] of [
    ['cmd', 'C:\\%TEMP%\\t.exe', /cmd would change/],
    ['cmd', 'C:\\a!\\t.exe', /cmd would change/],
    ['powershell', 'C:\\a b\\', /PowerShell would change/],
    ['sh', 'C:\\a\nb', /line break/],
  ]) {
    const { status, stdout, stderr } = config(shell, command);
    assert.deepEqual([status, stdout], [1, '']);
    assert.match(stderr, reason);
  }
});
