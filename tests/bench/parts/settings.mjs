// The time to a usable settings page in Chromium. Every saved database accepts and never answers.
import { once } from 'node:events';
import net from 'node:net';

import { launchBrowser, openPage } from '../../support/browser.mjs';
import { startSettings, writeConnections } from '../../support/settings.mjs';
import { usage } from '../../support/system.mjs';
import { makeHome, run } from '../../support/trestle.mjs';
import { interleave, report } from '../measure.mjs';

const counts = [3, 300, 3000];

/** Each view, and what must be on the page before it is of use. */
const views = (count) => [
  ['Overview', '.welcome button'],
  ['AI clients', '[role=tabpanel] pre', 'clients'],
  ['Connections', '.list strong', 'connections'],
  ['Workbench server', `option[value=c${count - 1}]`, 'workbench'],
];

/** Runs in the page: the milliseconds from `start` until `selector` matches and has been drawn. */
async function untilDrawn({ selector, hash }) {
  const start = hash ? performance.now() : 0;
  if (hash) location.hash = hash;
  while (!document.querySelector(selector)) await new Promise((resolve) => setTimeout(resolve, 2));
  await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  return performance.now() - start;
}

async function measure(browser, count, port) {
  const home = makeHome();
  const section = (unused, i) => `[c${i}]\nengine = postgresql\nhost = 127.0.0.1\nport = ${port}\n`;
  writeConnections(home, Array.from({ length: count }, section).join(''));
  const server = await startSettings({ home });
  const { context, page } = await openPage(browser);
  const jobs = views(count).map(([, selector, hash]) => async () => {
    if (!hash) {
      await page.goto('about:blank');
      await page.goto(run(['settings', '--no-browser'], { home }).stdout.trim(), { waitUntil: 'commit' });
    }
    return page.evaluate(untilDrawn, { selector, hash });
  });
  const times = await interleave(jobs, { rounds: 5 });
  const memory = usage(server.pid).peakMemory / 1024;
  await context.close();
  await server.stop();
  return [...times, memory];
}

export default async function () {
  const silent = net.createServer((socket) => socket.resume().on('error', () => {}));
  await once(silent.listen(0, '127.0.0.1'), 'listening');
  const browser = await launchBrowser();
  const columns = [];
  for (const count of counts) columns.push(await measure(browser, count, silent.address().port));
  await browser.close();
  silent.close();

  const labels = views(1).map(([name, , hash]) => (hash ? `Moving to ${name}, ms` : `Opening the address to ${name}, ms`));
  report(
    'The settings page, with databases that never answer',
    ['', ...counts.map((count) => `${count} connections`)],
    [...labels, 'Peak memory of the server, MiB'].map((label, row) => [label, ...columns.map((column) => column[row])]),
  );
}
