// The frame: signing in, moving between views, and staying in touch with the server.
import { api, ApiError, signIn } from './api.js';
import { clientsView } from './clients.js';
import { connectionsView } from './connections.js';
import { box, fill, h, heading, messageOf, notice } from './dom.js';
import { _ } from './i18n.js';
import { overviewView } from './overview.js';
import { workbenchView } from './workbench.js';

/**
 * @typedef {object} Visit One showing of a view.
 * @property {AbortSignal} signal aborted when the person moves on
 * @property {string} [detail] what follows the view's name in the address
 * @property {string[]} checks the ids of doctor's checks
 */
/** @typedef {(visit: Visit) => Promise<HTMLElement[]>} View */

// The server ends a few minutes after the last call, and a hidden tab's timers run once a minute.
const HEARTBEAT_MS = 15_000;

/** @type {Record<string, {title: string, view: View}>} */
const views = {
  overview: { title: _('Overview'), view: overviewView },
  clients: { title: _('AI clients'), view: clientsView },
  connections: { title: _('Connections'), view: connectionsView },
  workbench: { title: _('Workbench server'), view: workbenchView },
};

const [main, nav, version] = ['main', 'nav', '#version'].map(
  (selector) => /** @type {HTMLElement} */ (document.querySelector(selector)),
);
const links = Object.entries(views).map(([id, { title }]) => h('a', { href: `#${id}` }, title));
let leaving = new AbortController();

/** @param {unknown} error */
const faultView = (error) => [heading(_('This view cannot be shown'), ''), notice(messageOf(error), 'bad')];

/** @param {unknown} error */
function showFailure(error) {
  leaving.abort();
  if (!(error instanceof ApiError && error.closed)) {
    fill(main, faultView(error));
    return;
  }
  document.querySelector('dialog')?.close();
  fill(nav);
  const again = _('Open Trestle from the menu again, or run this command. What you saved is kept.');
  fill(
    main,
    heading(_('This page is closed'), error.message),
    box('card', h('p', {}, again), h('pre', {}, 'trestle settings')),
  );
}

/** @param {boolean} moveFocus */
async function showView(moveFocus) {
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  try {
    await signIn();
    const [wanted, detail] = location.hash.slice(1).split('/');
    const id = Object.hasOwn(views, wanted) ? wanted : 'overview';
    const state = await api('state', {}, { signal });
    const content = await views[id].view({ signal, detail, checks: state.checks }).catch((error) => {
      if (error instanceof ApiError && error.closed) throw error;
      return faultView(error);
    });
    signal.throwIfAborted();
    document.title = `${views[id].title} · Trestle`;
    fill(version, _('Version %s', state.version));
    if (!nav.hasChildNodes()) fill(nav, links);
    for (const link of links) {
      if (link.hash === `#${id}`) link.setAttribute('aria-current', 'page');
      else link.removeAttribute('aria-current');
    }
    fill(main, content);
    if (moveFocus) main.querySelector('h1')?.focus();
  } catch (error) {
    if (!signal.aborted) showFailure(error);
  }
}

addEventListener('hashchange', () => showView(true));
setInterval(() => nav.hasChildNodes() && api('state').catch(showFailure), HEARTBEAT_MS);
await showView(false);
