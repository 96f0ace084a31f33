// Two replicas behind nginx with TLS, and a real authorization server.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import { after, before, test } from 'node:test';
import { promisify } from 'node:util';

import { StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { SignJWT, decodeJwt } from 'jose';

import { freePort, makeFolder, root, waitFor } from '../../support/system.mjs';
import { connectHttp } from '../../support/trestle.mjs';
import { callBody, callHeaders, startWeb, startWebDatabase } from '../../support/web.mjs';
import { uid, users } from '../../support/workspace.mjs';
import { startNginx } from './nginx.mjs';
import { makeApplication, startProvider } from './oidc.mjs';

let provider, env, replicas, origin, resource, ca;
before(async () => {
  const postgres = await startWebDatabase();
  provider = await startProvider();
  const port = await freePort();
  origin = `https://127.0.0.1:${port}`;
  resource = `${origin}/api/mcp`;
  env = { ...postgres.env, MCP_PUBLIC_URL: resource, MCP_AUTH_ISSUER_URL: provider.issuer };
  replicas = [await startWeb(env), await startWeb(env)];
  ca = await startNginx(port, replicas);
});
after(() => Promise.all(replicas.map((replica) => replica.close())));

async function authorize(era, user, url = resource) {
  const authProvider = makeApplication(`${provider.issuer}/callback`, user);
  await assert.rejects(connectHttp(url, { era, authProvider }), /Unauthorized/);
  await new StreamableHTTPClientTransport(new URL(url), { authProvider }).finishAuth(authProvider.callback);
  return authProvider;
}

for (const era of ['legacy', 'modern']) {
  test(`the official client discovers, registers, signs in with PKCE and calls a tool: ${era}`, async () => {
    provider.events.length = 0;
    const mcp = await connectHttp(resource, { era, authProvider: await authorize(era, users[0]) });
    assert.deepEqual(provider.events, ['registered', 'granted with S256']);
    assert.equal(mcp.client.getNegotiatedProtocolVersion(), era === 'modern' ? '2026-07-28' : '2025-11-25');
    assert.equal((await mcp.json('document_read', { type: 'notes', uid: uid('notes', 1) })).title, 'Checkout rules');
    await mcp.close();
  });
}

test('the client can use an issuer whose name ends in a slash, however that is typed', async () => {
  const { issuer } = await startProvider('/');
  for (const MCP_AUTH_ISSUER_URL of [issuer, issuer.slice(0, -1)]) {
    const web = await startWeb({ DATABASE_URL: env.DATABASE_URL, MCP_AUTH_ISSUER_URL });
    const call = async () => web.call((await authorize('modern', users[0], web.url)).tokens().access_token);
    assert.match((await call().finally(web.close)).text, /Checkout/);
  }
});

test('the two curl checks of the manual', async () => {
  const commands = fs.readFileSync(`${root}/docs/web.md`, 'utf8').match(/^curl (.*\\\n)*.*/gm);
  const options = { env: { PATH: process.env.PATH, HOME: makeFolder(), CURL_CA_BUNDLE: ca } };
  const curl = async (command) => {
    assert.deepEqual(command.match(/\w+:\/\/[^/]+/g), ['https://app.example.com']);
    return (await promisify(execFile)('sh', ['-c', command.replace('https://app.example.com', origin)], options)).stdout;
  };
  const metadata = JSON.parse(await curl(commands[0]));
  assert.deepEqual([metadata.resource, metadata.authorization_servers], [resource, [provider.issuer]]);
  const refusal = await curl(commands[1]);
  assert.match(refusal, /^HTTP\/1.1 401 /);
  const address = `${origin}/.well-known/oauth-protected-resource/api/mcp`;
  assert.ok(refusal.includes(`WWW-Authenticate: Bearer resource_metadata="${address}"`), refusal);
});

test('without Supabase there is no HS256 and no consent page', async () => {
  const claims = decodeJwt((await authorize('legacy', users[0])).tokens().access_token);
  const token = await new SignJWT(claims).setProtectedHeader({ alg: 'HS256' }).sign(Buffer.alloc(32));
  assert.match((await replicas[0].call(token)).text, /\(alg\)/);
  assert.equal((await fetch(`${origin}/oauth/consent`)).status, 404);
});

test('under load, stopping or killing one replica loses no request', async () => {
  const tokens = [];
  for (const user of users) tokens.push((await authorize('legacy', user)).tokens().access_token);
  const lost = [];
  let [answered, running] = [0, true];
  async function work(user) {
    while (running) {
      const sent = fetch(resource, { method: 'POST', headers: callHeaders(tokens[user]), body: callBody() });
      const text = await sent.then((response) => response.text()).catch(String);
      if (!text.includes(['Checkout', 'HIDDEN note of user 2'][user])) lost.push(text);
      answered++;
    }
  }
  const more = (count) => ((goal) => waitFor(() => answered >= goal))(answered + count);
  const load = Array.from({ length: 16 }, (_, index) => work(index % 2));
  try {
    for (const [index, signal, status] of [[0, 'SIGTERM', 0], [1, 'SIGKILL', 'SIGKILL']]) {
      await waitFor(() => replicas.every((replica) => replica.log().length > 60), 'both replicas to serve');
      assert.equal(await replicas[index].stop(signal), status);
      await more(200);
      replicas[index] = await startWeb(env, { port: replicas[index].port });
    }
  } finally {
    running = false;
    await Promise.all(load);
  }
  assert.deepEqual(lost, []);
});
