// `trestle web` over tests/fixtures/erdbpro-web.sql.
//
//   const postgres = await startWebDatabase();
//   const web = await startWeb({ ...postgres.env, ...supabase.env });  // on loopback, at web.url
//   await web.send('/healthz');                                        // { status, headers, text }
//   await web.call(token, 'workspace_list_files');
import assert from 'node:assert/strict';
import { once } from 'node:events';
import http from 'node:http';
import { text } from 'node:stream/consumers';

import { startPostgres } from './databases.mjs';
import { freePort, waitFor } from './system.mjs';
import { advanceClock, request, start } from './trestle.mjs';

export async function startWebDatabase(options) {
  const postgres = await startPostgres(options);
  postgres.env = { DATABASE_URL: postgres.create('app', 'tests/fixtures/erdbpro-web.sql') };
  return postgres;
}

export const callHeaders = (token) => ({
  'Content-Type': 'application/json',
  ...(token !== undefined && { Authorization: `Bearer ${token}` }),
});
export const callBody = (name = 'workspace_list_files', args = {}) =>
  JSON.stringify(request(1, 'tools/call', { name, arguments: args }));

/** Resolves once it serves, or has ended. */
export async function launchWeb(env, { args = ['--port', '0'], ...options } = {}) {
  const server = start(['web', ...args], { ...options, env });
  await waitFor(() => /^Serving .*\n/m.test(server.output()) || !server.running(), 'trestle web');
  return server;
}

export async function startWeb(env, { port, ...options } = {}) {
  port ??= await freePort();
  const origin = `http://127.0.0.1:${port}`;
  const all = { MCP_PUBLIC_URL: `${origin}/api/mcp`, TRESTLE_RATE_LIMIT: '100000000', ...env };
  const server = await launchWeb(all, { ...options, args: ['--port', String(port)] });
  assert.ok(server.running(), server.output());

  /** Not fetch(), which would set Host and tidy the path. */
  async function send(path, { body, method = body ? 'POST' : 'GET', headers } = {}) {
    const sent = http.request(origin, { path, method, headers: { Host: new URL(all.MCP_PUBLIC_URL).host, ...headers } });
    const [response] = await once(sent.end(body), 'response');
    return { status: response.statusCode, headers: response.headers, text: await text(response) };
  }
  return {
    ...server,
    port,
    origin,
    url: all.MCP_PUBLIC_URL,
    send,
    call: (token, name, args) => send('/api/mcp', { headers: callHeaders(token), body: callBody(name, args) }),
    log: () => (server.output().match(/^\{.*\}$/gm) ?? []).map((line) => JSON.parse(line)),
    advanceClock: (minutes) => advanceClock(server.pid, server.output, minutes),
    async close() {
      assert.equal(await server.stop(), 0, server.output().slice(-4000));
    },
  };
}
