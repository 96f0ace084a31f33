// `trestle settings`, and its API as the page calls it.
import assert from 'node:assert/strict';
import fs from 'node:fs';

import { waitFor } from './system.mjs';
import { makeHome, start } from './trestle.mjs';

export async function startSettings({ home = makeHome(), args = [], ...options } = {}) {
  const server = start(['settings', '--no-browser', ...args], { home, ...options });
  await waitFor(() => /#ticket=\w+\n/.test(server.output()) || !server.running(), 'the settings server');
  const address = server.output().match(/http:\S+/)?.[0] ?? assert.fail(server.output());
  return { ...server, home, address, origin: new URL(address).origin };
}

/** Spends the ticket of `address`. Gives a function that resolves to the status and the answer. */
export async function signIn(address) {
  const { origin, hash } = new URL(address);
  const post = (secret) => async (action, body = {}) => {
    const headers = { Origin: origin, Authorization: `Bearer ${secret}` };
    const response = await fetch(`${origin}/api/${action}`, { method: 'POST', headers, body: JSON.stringify(body) });
    return { ...(await response.json()), code: response.status };
  };
  const { secret, code } = await post(hash.split('=')[1])('session');
  return Object.assign(post(secret), { secret, code });
}

export function writeConnections(home, text) {
  fs.mkdirSync(`${home.path}/.config/trestle`, { recursive: true });
  fs.writeFileSync(`${home.path}/.config/trestle/connections.ini`, text);
}
