// The first view: the shortest way to a connected client, and doctor's findings.
import { api } from './api.js';
import { badge, box, button, codeBlock, fill, h, heading, messageOf, outcome, prose, rescueFocus } from './dom.js';
import { _ } from './i18n.js';
import { changeEntry, sources } from './install.js';

/** @typedef {import('./install.js').Client} Client */
/** @typedef {{verdict: string, title: string, message: string, remedy?: string, sql?: string}} Finding */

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

/** @param {Finding} finding */
function findingRow({ verdict, title, message, remedy, sql }) {
  const details = box(
    'stack tight',
    h('h3', {}, title),
    message && h('p', {}, prose(message)),
    remedy && h('p', { class: 'muted' }, prose(remedy)),
    sql && h('details', {}, h('summary', {}, _('Show the SQL')), codeBlock('SQL', sql)),
  );
  return h('li', { class: 'finding' }, badge(...verdicts[verdict]), details);
}

/**
 * Each check fills in its own rows when it ends, so a database that hangs delays nothing else.
 * @param {HTMLElement} list
 * @param {import('./app.js').Visit} visit
 */
function runChecks(list, { checks, signal }) {
  fill(list);
  const runs = checks.map(async (check) => {
    const title = checkTitles[check] ?? check;
    const pending = list.appendChild(findingRow({ verdict: 'pending', title, message: '' }));
    /** @type {Finding[]} */
    const findings = await api('check', { check }, { signal }).then(
      (answer) => answer.findings,
      (error) => [{ verdict: 'fault', title, message: messageOf(error) }],
    );
    pending.replaceWith(...findings.map(findingRow));
  });
  return Promise.all(runs);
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
    runChecks(list, visit);
  }

  await refresh();
  const again = button(_('Check again'), () => runChecks(list, visit), { class: 'small' });
  return [
    heading(_('Overview'), _('Trestle gives AI clients your workspace and your databases.')),
    result.element,
    step,
    box('row spread', h('h2', {}, _('This installation')), again),
    list,
  ];
}
