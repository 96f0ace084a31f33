// The consent page in Chromium, against the stand-in for Supabase.
import assert from 'node:assert/strict';
import http from 'node:http';
import { after, before, test } from 'node:test';

import { assertAccessible, launchBrowser, openPage } from '../../support/browser.mjs';
import { accounts, listen, startSupabase } from '../../support/supabase.mjs';
import { startWeb, startWebDatabase } from '../../support/web.mjs';

const [owner, second] = accounts;
const sessionKey = 'sb-127-auth-token';

let supabase, web, browser, application, page, problems;
before(async () => {
  const postgres = await startWebDatabase();
  supabase = await startSupabase();
  web = await startWeb({ ...postgres.env, ...supabase.env });
  application = await listen(
    http.createServer((request, response) => response.setHeader('Content-Type', 'text/html').end('<p>Application')),
  );
  browser = await launchBrowser();
  ({ page, problems } = await openPage(browser));
});
after(async () => {
  await browser.close();
  await web.close();
  assert.deepEqual(problems, []);
});

const address = (id) => `${web.origin}/oauth/consent?authorization_id=${id}`;
const press = (name) => page.getByRole('button', { name }).click();
const alerted = (text) => page.getByRole('alert').filter({ hasText: text }).waitFor();
const asked = () => page.getByRole('button', { name: 'Approve' }).waitFor();
const returned = (query) => page.waitForURL(`${application}/callback?${query}`);

async function open(request) {
  const id = supabase.authorize({ redirect_uri: `${application}/callback`, ...request });
  await page.goto(address(id));
  return id;
}

async function signIn({ email, password }) {
  await page.getByLabel('Email').fill(email);
  await page.getByLabel('Password').fill(password);
  await press('Sign in');
}

test('a wrong password keeps the request, which is then approved', async () => {
  const id = await open({ scope: 'openid email' });
  await signIn({ ...owner, password: 'wrong' });
  await alerted('The email or the password is wrong.');
  assert.equal(page.url(), address(id));
  await assertAccessible(page);

  await signIn(owner);
  await asked();
  const text = await page.locator('main').innerText();
  for (const words of ['Let Test client read', owner.email, 'Drawings', 'your user id and your email', application]) {
    assert.ok(text.includes(words), `${words} in ${text}`);
  }
  await assertAccessible(page);
  await press('Approve');
  await returned(`code=${id}`);

  await page.goto(address(id));
  await signIn(owner);
  await alerted('answered already');
});

test('denying tells the application, whose name stays text', async () => {
  const name = '<b>Bold</b> & "Sons"';
  await open({ name });
  await signIn(owner);
  await page.getByRole('heading', { name: `Let ${name} read` }).waitFor();
  await press('Deny');
  await returned('error=access_denied');
});

test('a request that has expired says so, before or after it is shown', async () => {
  supabase.expire(await open());
  await signIn(owner);
  await alerted('has expired');

  const id = await open();
  await signIn(owner);
  await asked();
  supabase.expire(id);
  await press('Approve');
  await alerted('has expired');

  await page.goto(address('../../user'));
  await alerted('no valid authorization_id');
});

test('an outage can be tried again', async () => {
  const id = await open();
  await signIn(owner);
  await asked();
  supabase.outage = 'hang up';
  await press('Approve');
  await alerted('cannot be reached').finally(() => (supabase.outage = null));
  await press('Approve');
  await returned(`code=${id}`);
});

test('earlier consent goes straight back, but never to a script', async () => {
  const id = await open({ agreedBefore: true });
  await signIn(owner);
  await returned(`code=${id}`);
  await open({ agreedBefore: true, redirect_uri: 'javascript:void(0)//' });
  await signIn(owner);
  await alerted('unsafe address');
});

test("the Web App's session is used, renewed when old, and asked for when revoked", async () => {
  const keep = (session) => page.evaluate((pair) => localStorage.setItem(...pair), [sessionKey, JSON.stringify(session)]);
  const session = await supabase.logIn(second);
  await open();
  for (const kept of [session, { ...session, access_token: 'old', expires_at: 1 }]) {
    await keep(kept);
    await open();
    await page.getByText(`Signed in as ${second.email}`).waitFor();
  }
  const renewed = JSON.parse(await page.evaluate((key) => localStorage.getItem(key), sessionKey));
  assert.notEqual(renewed.refresh_token, session.refresh_token);

  supabase.revoke(renewed.access_token);
  await press('Approve');
  await alerted('Your session has ended');
  await signIn(second);
  await asked();
  await page.evaluate(() => localStorage.clear());
});

test('another site cannot frame it', async () => {
  const other = await openPage(browser);
  await other.page.goto(application);
  await other.page.setContent(`<iframe src="${address('abc')}"></iframe>`);
  assert.equal(other.page.frames()[1].url(), 'chrome-error://chromewebdata/');
  assert.match(other.problems.join(), /frame-ancestors/);
});
