// A real authorization server, and an application that signs in to it as a user would.
import assert from 'node:assert/strict';
import http from 'node:http';

import { exportJWK } from 'jose';
import Provider from 'oidc-provider';

import { listen, makeKey } from '../../support/supabase.mjs';

/** It has open registration, and a login form that takes any user id. `events` lists what it did. */
export async function startProvider(path = '') {
  const server = http.createServer();
  const issuer = (await listen(server)) + path;
  const { privateKey, kid } = await makeKey('RS256');
  const provider = new Provider(issuer, {
    jwks: { keys: [{ ...(await exportJWK(privateKey)), kid }] },
    cookies: { keys: ['test'] },
    scopes: ['openid', 'email'],
    pkce: { required: () => true },
    findAccount: (context, accountId) => ({ accountId, claims: () => ({ sub: accountId }) }),
    features: {
      registration: { enabled: true },
      resourceIndicators: {
        getResourceServerInfo: (context, audience) => ({ scope: 'email', audience, accessTokenFormat: 'jwt' }),
      },
    },
  });
  const events = [];
  provider.on('registration_create.success', () => events.push('registered'));
  provider.on('grant.success', ({ oidc }) => events.push(`granted with ${oidc.entities.AuthorizationCode.codeChallengeMethod}`));
  server.on('request', provider.callback());
  return { issuer, events };
}

/** Follows the provider's redirects and fills in its two forms. Gives the callback's parameters. */
async function signIn(start, user) {
  const cookies = new Map();
  let [url, body] = [start];
  while (url.pathname !== '/callback') {
    const headers = { Cookie: [...cookies.values()].join('; ') };
    const response = await fetch(url, { method: body ? 'POST' : 'GET', body, headers, redirect: 'manual' });
    for (const cookie of response.headers.getSetCookie()) cookies.set(cookie.split('=')[0], cookie.split(';')[0]);
    const page = await response.text();
    assert.ok(response.status < 400, page);
    const prompt = page.match(/name="prompt" value="(\w+)"/)?.[1];
    body = prompt && new URLSearchParams({ prompt, login: user, password: 'any' });
    url = new URL(response.headers.get('location') ?? url, url);
  }
  return url.searchParams;
}

/** An `authProvider` for the official clients. It is told nothing but where to be called back. */
export function makeApplication(redirectUrl, user) {
  const kept = {};
  const application = {
    redirectUrl,
    clientMetadata: {
      client_name: 'Test client',
      redirect_uris: [redirectUrl],
      grant_types: ['authorization_code'],
      token_endpoint_auth_method: 'none',
    },
    async redirectToAuthorization(url) {
      application.callback = await signIn(url, user);
    },
  };
  for (const name of ['clientInformation', 'tokens', 'codeVerifier', 'discoveryState']) {
    application[name] = () => kept[name];
    application[`save${name[0].toUpperCase()}${name.slice(1)}`] = (value) => void (kept[name] = value);
  }
  return application;
}
