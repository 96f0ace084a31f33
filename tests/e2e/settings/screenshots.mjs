// Saves a picture of each view in light and dark, wide and narrow, to look at after a change.
//
//   node tests/e2e/settings/screenshots.mjs FOLDER [LANGUAGE]
//
// docs/images/settings.png is clients-light-wide.png.
import fs from 'node:fs';

import { launchBrowser, openPage } from '../../support/browser.mjs';
import { startPostgres } from '../../support/databases.mjs';
import { startKeyring } from '../../support/keyring.mjs';
import { freePort, startProcess, waitFor } from '../../support/system.mjs';
import { buildFolder, makeHome, program, run } from '../../support/trestle.mjs';

const [folder, language = ''] = process.argv.slice(2);
const [postgres, keyring, browser] = await Promise.all([startPostgres(), startKeyring(), launchBrowser()]);
fs.mkdirSync(folder, { recursive: true });
const home = makeHome();
for (const name of ['.claude', '.codex', '.cursor', 'projects/shop']) fs.mkdirSync(`${home.path}/${name}`, { recursive: true });

// In a mount namespace of its own, the paths on the page are those of a usual installation.
const install = `mount -t tmpfs none /usr/local && mkdir /usr/local/bin /usr/local/share && cp "$1" /usr/local/bin &&
  cp -r "$2/po" /usr/local/share/locale && mount -t tmpfs none /home && mkdir /home/me && mount --bind "$0" /home/me &&
  exec trestle settings --no-browser`;
const env = { ...home.env, ...keyring.env, HOME: '/home/me', PATH: '/usr/local/bin:/usr/bin:/bin', LANGUAGE: language };
const namespace = ['--mount', '--map-current-user', '--keep-caps', 'sh', '-c', install, home.path, program, buildFolder];
const server = startProcess('unshare', namespace, { env });
const { page } = await openPage(browser);
await page.goto(await waitFor(() => server.output().match(/(http:\S+)\n/)[1]));

async function capture(name, fullPage = true) {
  for (const [size, width] of [['narrow', 380], ['wide', 1180]]) {
    await page.setViewportSize({ width, height: 850 });
    for (const colorScheme of ['dark', 'light']) {
      await page.emulateMedia({ colorScheme });
      await page.screenshot({ path: `${folder}/${name}-${colorScheme}-${size}.png`, fullPage });
    }
  }
}

async function visit(view, ready) {
  await page.locator(`nav a[href="#${view}"]`).click();
  await page.locator(`nav a[href="#${view}"][aria-current]`).waitFor();
  await page.locator(ready).first().waitFor();
}

const checked = () => page.waitForFunction(() => document.querySelectorAll('.finding:has(p)').length >= 5 && !document.querySelector('.finding:not(:has(p))'));
await checked();
await capture('first-visit');
await page.locator('.welcome button').first().click();
await page.locator('dialog').waitFor();
await capture('change', false);
await page.keyboard.press('Escape');

await visit('connections', '.empty');
await page.locator('button.primary').click();
await page.keyboard.insertText(postgres.create('shop'));
await page.keyboard.press('Tab');
await page.locator('dialog .actions button').nth(1).click();
await page.locator('dialog .notice.good').waitFor();
await capture('connection-form', false);
await page.locator('dialog button.primary').click();
await page.locator('main .notice.good').waitFor();
const warehouse = `mysql://reader@127.0.0.1:${await freePort()}/warehouse`;
run(['connection', 'add', 'warehouse', warehouse, '--password-env', 'WAREHOUSE_PASSWORD'], { home });

await visit('clients', '[role=tabpanel] button.primary');
await page.locator('[role=tabpanel] button.primary').click();
await page.locator('dialog button.primary').click();
await page.locator('main .notice.good').waitFor();
await capture('clients');

await visit('connections', '.list');
await page.locator('.list button').first().click();
await page.locator('.list .notice.good').waitFor();
await capture('connections');

await visit('workbench', '.fields');
await page.locator('.fields input').first().fill('~/projects/shop');
await page.locator('.fields input').last().fill(String(await freePort()));
await page.locator('button.primary').click();
await page.locator('dl').waitFor();
await page.locator('#install-claude-code').click();
await page.locator('main .notice.good').waitFor();
await capture('workbench');

await visit('overview', '.finding');
await checked();
await capture('overview');
await browser.close();
await server.stop();
