// Calls to the settings server. The secret is kept for this tab alone: a cookie would also go to
// every other port of 127.0.0.1.
import { _ } from './i18n.js';

export class ApiError extends Error {
  /**
   * @param {string} message
   * @param {string | null} field the form field that it belongs beside
   * @param {boolean} closed whether this page can no longer reach its server
   */
  constructor(message, field, closed) {
    super(message);
    this.field = field;
    this.closed = closed;
  }
}

/**
 * @param {string} action
 * @param {object} [body]
 * @param {{signal?: AbortSignal, secret?: string}} [options]
 * @returns {Promise<any>}
 */
export async function api(action, body = {}, { signal, secret = sessionStorage.secret } = {}) {
  const response = await fetch(`/api/${action}`, {
    method: 'POST',
    headers: { Authorization: `Bearer ${secret}`, 'Content-Type': 'application/json' },
    body: JSON.stringify(body),
    signal,
  }).catch(() => {
    signal?.throwIfAborted();
    throw new ApiError(_('The settings server has stopped.'), null, true);
  });
  const answer = await response.json();
  if (!response.ok) throw new ApiError(answer.error, answer.field, response.status === 401);
  return answer;
}

/** Trades the one-time ticket in the address, if there is one, for the secret. */
export async function signIn() {
  const ticket = location.hash.match(/^#ticket=(\w+)/)?.[1];
  if (!ticket) return;
  history.replaceState(null, '', '/');
  sessionStorage.secret = (await api('session', {}, { secret: ticket })).secret;
}
