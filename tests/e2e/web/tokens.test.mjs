// Which bearer tokens `trestle web` takes, and how often it asks their issuer.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import http2 from 'node:http2';
import { before, test } from 'node:test';

import { accounts, listen, makeKey, startSupabase } from '../../support/supabase.mjs';
import { makeCertificate, waitFor } from '../../support/system.mjs';
import { callBody, callHeaders, startWeb, startWebDatabase } from '../../support/web.mjs';
import { users } from '../../support/workspace.mjs';

const keysPath = '/.well-known/jwks.json';
const now = () => Math.floor(Date.now() / 1000);
const encode = (value) => Buffer.from(JSON.stringify(value)).toString('base64url');

let postgres;
before(async () => (postgres = await startWebDatabase()));

/** A test with a server and an issuer of its own. `prepare` may give more variables. */
function scenario(title, work, prepare = () => {}) {
  test(title, async () => {
    const supabase = await startSupabase();
    const web = await startWeb({ ...postgres.env, ...supabase.env, ...(await prepare(supabase)) }, { clock: true });
    const sign = (claims, key) => supabase.sign({ aud: web.url, ...claims }, key);
    const status = async (token) => (await web.call(await token)).status;
    await work({ supabase, web, sign, status }).finally(web.close);
  });
}

scenario('ES256, RS256 and HS256 tokens are taken', async ({ supabase, web, sign, status }) => {
  supabase.keys.push(await makeKey('RS256'), await makeKey('HS256'));
  for (const key of supabase.keys) assert.equal(await status(sign({}, key)), 200, key.alg);
  assert.equal(await status(sign({ aud: ['authenticated', web.url], nbf: now() })), 200);
  const headers = { ...callHeaders(), Authorization: `bearer  ${await sign()}` };
  assert.equal((await web.send('/api/mcp', { headers, body: callBody() })).status, 200);
});

scenario('each bad token gets 401, and the log names the check', async ({ supabase, web, sign }) => {
  const [key] = supabase.keys;
  const [header, claims, signature] = (await sign()).split('.');
  const otherClaims = (await sign({ sub: users[1] })).split('.')[1];
  const cases = [
    ['(iss)', sign({ iss: `${supabase.issuer}2` })],
    ['(iss)', sign({ iss: undefined })],
    ['(aud)', sign({ aud: `${web.url}/more` })],
    ['(aud)', sign({ aud: [web.origin] })],
    ['(aud)', (await supabase.logIn(accounts[0])).access_token],
    ['expired (exp)', sign({ exp: now() - 1 })],
    ['no expiry (exp)', sign({ exp: undefined })],
    ['(nbf)', sign({ nbf: now() + 600 })],
    ['(client_id)', sign({ client_id: undefined })],
    ['(client_id)', sign({ client_id: '' })],
    ['(sub)', sign({ sub: "1' OR true" })],
    ['user is gone', sign({ sub: users[0].replace(/1$/, '9') })],
    ['(kid)', sign({}, await makeKey('ES256'))],
    ['signature is wrong', sign({}, await makeKey('ES256', key.kid))],
    ['signature is wrong', `${header}.${otherClaims}.${signature}`],
    ['signature is wrong', `${header}.${claims}.`],
    ['(alg)', `${encode({ alg: 'none' })}.${claims}.`],
    ['(alg)', sign({}, await makeKey('ES384', key.kid))],
    ['(crit)', `${encode({ alg: 'ES256', crit: ['x'] })}.${claims}.${signature}`],
    ['forged', sign({}, { ...key, alg: 'HS256', privateKey: Buffer.from(JSON.stringify(key.jwk)) })],
    ['not a JWT', 'an-opaque-token'],
    ['not a JWT', `${header}.${claims}.${signature}=`],
    ['too long', sign({ padding: 'x'.repeat(13_000) })],
  ];
  const metadata = `resource_metadata="${web.origin}/.well-known/oauth-protected-resource/api/mcp"`;
  for (const [index, [check, made]] of cases.entries()) {
    const token = await made;
    const { status, headers } = await web.call(token);
    const { note } = await waitFor(() => web.log()[index]);
    assert.equal(status, 401, check);
    assert.ok(note.includes(check), `${check}: ${note}`);
    const challenge = `Bearer error="invalid_token", error_description="${note}", ${metadata}, scope="email"`;
    assert.equal(headers['www-authenticate'], challenge);
    for (const part of token.split('.').filter(Boolean)) assert.ok(!web.output().includes(part));
  }
});

scenario('a token without the scope gets 403', async ({ web, sign }) => {
  for (const scope of ['openid emails', undefined]) {
    const { status, headers } = await web.call(await sign({ scope }));
    assert.equal(status, 403);
    assert.match(headers['www-authenticate'], /^Bearer error="insufficient_scope", .*, scope="email"$/);
  }
});

scenario('a token in the address is neither taken nor logged', async ({ web, sign }) => {
  const token = await sign();
  const post = { headers: callHeaders(), body: callBody() };
  assert.equal((await web.send(`/api/mcp?access_token=${token}`, post)).status, 401);
  assert.equal((await web.send(`/api/mcp/${token}`, post)).status, 404);
  await waitFor(() => web.log().length === 2);
  assert.ok(!web.output().includes(token));
});

scenario('Supabase is asked once for many calls, and a revoked grant ends', async ({ supabase, web, sign, status }) => {
  const token = await sign();
  assert.deepEqual(await Promise.all(Array(20).fill(token).map(status)), Array(20).fill(200));
  assert.deepEqual([supabase.count('/user'), supabase.count(keysPath)], [1, 1]);
  supabase.revoke(token);
  await web.advanceClock(10);
  assert.equal(await status(token), 401);
});

scenario('a remembered token ends when it expires', async ({ sign, status }) => {
  const token = await waitFor(async () => {
    const brief = await sign({ exp: now() + 2 });
    return (await status(brief)) === 200 && brief;
  });
  await waitFor(async () => (await status(token)) === 401, 'the expiry', 30);
});

scenario('a new key is taken at once, and a withdrawn one is dropped', async ({ supabase, web, sign, status }) => {
  const [old] = supabase.keys;
  supabase.keys = [await makeKey('RS256')];
  assert.equal(await status(sign()), 200);
  assert.match((await web.call(await sign({}, old))).text, /\(kid\)/);
});

scenario('many bad tokens make few requests to the issuer', async ({ supabase, sign, status }) => {
  supabase.keys.push(await makeKey('HS256'));
  const known = await sign({}, supabase.keys[1]);
  assert.equal(await status(known), 200);
  const [stranger, guess] = [await makeKey('ES256'), await makeKey('HS256')];
  const began = now();
  for (let i = 0; i < 150; i++) {
    assert.equal(await status(sign({}, { ...stranger, kid: `key-${i}` })), 401);
    assert.ok([401, 503].includes(await status(sign({}, guess))));
  }
  const seconds = now() - began + 1;
  assert.ok(supabase.count(keysPath) <= 4 + seconds / 10, `${supabase.count(keysPath)} readings of the keys`);
  assert.ok(supabase.count('/user') <= 31 + seconds, `${supabase.count('/user')} questions`);
  assert.deepEqual([await status(known), await status(sign())], [200, 200]);
});

scenario('an issuer that is down gives 503, until it is back', async ({ supabase, web, sign, status }) => {
  const token = await sign();
  for (const outage of ['hang up', 500, 429, 302]) {
    assert.equal(await status(token), 200);
    supabase.outage = outage;
    assert.equal(await status(sign()), 503, `a new token, with ${outage}`);
    await web.advanceClock(10);
    const answer = await web.call(token);
    assert.deepEqual([answer.status, answer.headers['retry-after']], [503, '5'], `an old token, with ${outage}`);
    supabase.outage = null;
    await web.advanceClock(10);
  }
});

scenario(
  'an issuer that is down at the start is waited for',
  async ({ supabase, web, sign, status }) => {
    assert.match(web.output(), /Cannot reach the issuer.*\nCalls get 503/);
    assert.equal(await status(sign()), 503);
    supabase.outage = null;
    await web.advanceClock(10);
    assert.equal(await status(sign()), 200);
  },
  (supabase) => void (supabase.outage = 'hang up'),
);

async function serveOverTls(supabase) {
  const { ca, cert, key } = makeCertificate();
  const server = http2.createSecureServer({ cert: fs.readFileSync(cert), key: fs.readFileSync(key) });
  server.on('request', (request, response) => supabase.serve(request, response));
  const url = (await listen(server)).replace('http', 'https');
  supabase.issuer = `${url}/auth/v1`;
  return { SUPABASE_URL: url, SSL_CERT_FILE: ca };
}

scenario(
  'an issuer is asked over TLS and HTTP/2, by several threads at once',
  async ({ sign, status }) => {
    assert.deepEqual(await Promise.all(Array.from({ length: 6 }, () => status(sign()))), Array(6).fill(200));
  },
  serveOverTls,
);

scenario(
  'an issuer with an untrusted certificate is not believed',
  async ({ supabase, web, sign, status }) => {
    assert.match(web.output(), /Cannot reach the issuer.*certificate/);
    assert.equal(await status(sign()), 503);
    assert.equal(supabase.count(keysPath), 0);
  },
  async (supabase) => ({ ...(await serveOverTls(supabase)), SSL_CERT_FILE: undefined }),
);
