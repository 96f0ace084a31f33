// The first view: the shortest way to a connected client, and doctor's findings.
import { api } from './api.js';
import { badge, box, button, codeBlock, fill, foldedRows, h, heading, messageOf, outcome, prose, rescueFocus } from './dom.js';
import { _ } from './i18n.js';
import { changeEntry, sources } from './install.js';

/** @typedef {import('./install.js').Client} Client */
/** @typedef {{check: string, verdict: string, title: string, message: string, remedy?: string, sql?: string}} Finding */

const MOST_UNFOLDED = 6;

/** @type {Record<string, [label: string, tone: import('./dom.js').Tone]>} */
const verdicts = {
  pending: [_('Checking…'), ''],
  ok: [_('Good'), 'good'],
  note: [_('Note'), ''],
  warning: [_('Warning'), 'warn'],
  fault: [_('Fault'), 'bad'],
};

/** @type {Record<string, string>} */
const checkTitles = {
  launcher: _('Launcher'),
  workspace: _('Workspace'),
  keychain: _('Keychain'),
  clients: _('AI clients'),
  connections: _('Connections'),
};

/**
 * Where a remedy names the command that opens this page, the page links to the view instead.
 * @param {string} remedy
 * @param {string} check
 */
function remedyOf(remedy, check) {
  const opensPage = (/** @type {Node | string} */ part) => part instanceof Node && part.textContent === 'trestle settings';
  return prose(remedy).map((part) => (opensPage(part) ? h('a', { href: `#${check}` }, checkTitles[check]) : part));
}

/** @param {Finding} finding */
function findingRow({ check, verdict, title, message, remedy, sql }) {
  const details = box(
    'stack tight',
    h('h3', {}, title),
    message && h('p', {}, prose(message)),
    remedy && h('p', { class: 'muted' }, remedyOf(remedy, check)),
    sql && h('details', {}, h('summary', {}, _('Show the SQL')), codeBlock('SQL', sql)),
  );
  return h('li', { class: 'finding' }, badge(...verdicts[verdict]), details);
}

/**
 * A long list comes worst first, so that one fault among hundreds of connections is seen.
 * @param {Finding[]} findings of one check
 */
function findingRows(findings) {
  const order = Object.keys(verdicts);
  if (findings.length > MOST_UNFOLDED) findings.sort((a, b) => order.indexOf(b.verdict) - order.indexOf(a.verdict));
  return foldedRows(findings, MOST_UNFOLDED, findingRow);
}

/**
 * Each check fills in its own rows when it ends, so a database that hangs delays nothing else.
 * @param {HTMLElement} list
 * @param {string[]} checks
 * @param {AbortSignal} signal
 */
function runChecks(list, checks, signal) {
  fill(list);
  checks.forEach(async (check) => {
    const title = checkTitles[check] ?? check;
    const pending = list.appendChild(findingRow({ check, verdict: 'pending', title, message: '' }));
    /** @type {Finding[]} */
    const findings = await api('check', { check }, { signal }).then(
      (answer) => answer.findings,
      (error) => [{ check, verdict: 'fault', title, message: messageOf(error) }],
    );
    pending.replaceWith(...findingRows(findings));
  });
}

/**
 * @param {{clients: Client[], source: string}} listing
 * @param {(client: Client, kind: 'install' | 'update') => Promise<void>} connect
 */
function nextStep({ clients, source }, connect) {
  const onDemo = clients.filter((client) => client.source === 'demo' && source !== 'demo');
  const isFirst = !clients.some((client) => client.state);
  if (!isFirst && onDemo.length === 0) return null;

  const editable = clients.filter((client) => client.has_file);
  const found = editable.filter((client) => client.found);
  const offered = !isFirst ? onDemo : found.length > 0 ? found : editable;
  const look = { class: offered === editable ? '' : 'primary' };
  const choices = offered.map((client) =>
    button(
      offered === editable ? client.label : _('Connect %s', client.label),
      () => connect(client, isFirst ? 'install' : 'update'),
      look,
    ),
  );
  const title = isFirst ? _('Connect your first AI client') : _('Move on from the demo');
  return box(
    'card welcome',
    box('stack tight', h('h2', {}, title), h('p', { class: 'muted' }, sources[source].meaning)),
    box('row', choices),
    h('p', {}, h('a', { href: '#clients' }, _('See all clients and choices'))),
  );
}

/** @type {import('./app.js').View} */
export async function overviewView(visit) {
  const result = outcome();
  const list = h('ul', { class: 'card list' });
  const step = h('div');

  // A browser opens six connections to a server at most, so checks that hang must not pile up.
  let checking = new AbortController();
  function check() {
    checking.abort();
    checking = new AbortController();
    runChecks(list, visit.checks, AbortSignal.any([visit.signal, checking.signal]));
  }

  async function refresh() {
    const listing = await api('clients/list', {}, visit);
    const card = nextStep(listing, (client, kind) =>
      changeEntry(client, { source: listing.source }, kind)
        .then(async (done) => {
          result.say(done, 'good');
          if (done) await refresh().then(rescueFocus);
        })
        .catch(result.fail),
    );
    step.hidden = !card;
    fill(step, card);
    check();
  }

  await refresh();
  const again = button(_('Check again'), check, { class: 'small' });
  return [
    heading(_('Overview'), _('Trestle gives AI clients your workspace and your databases.')),
    result.element,
    step,
    box('row spread', h('h2', {}, _('This installation')), again),
    list,
  ];
}
