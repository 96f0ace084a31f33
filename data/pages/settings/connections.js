// The saved connections.
import { api } from './api.js';
import { editConnection, engines } from './connection-form.js';
import { ask, badge, box, button, fill, foldedRows, h, heading, notice, outcome, rescueFocus } from './dom.js';
import { _ } from './i18n.js';

/**
 * Its name, then either `url` and the fields of the connections file, or `problem`.
 * @typedef {{name: string} & Record<string, string | undefined>} Connection
 */

const MOST_WITHOUT_FILTER = 8;
const MOST_UNFOLDED = 30;

/**
 * For the other views, which go on working when the connections file has a fault.
 * @param {import('./app.js').Visit} visit
 * @returns {Promise<Connection[]>}
 */
export async function usableConnections(visit) {
  /** @type {{connections: Connection[]}} */
  const { connections } = await api('connections/list', {}, visit).catch(() => ({ connections: [] }));
  return connections.filter(({ problem }) => !problem);
}

/** @param {Connection} connection */
function describePassword(connection) {
  if (connection.keychain) return _('Password in the keychain');
  if (connection['password-env']) return _('Password in $%s', connection['password-env']);
  return connection.engine === 'sqlite' ? '' : _('No saved password');
}

/**
 * @param {Connection} connection
 * @param {{edit: (connection: Connection) => unknown, remove: (name: string) => unknown}} actions
 * @param {import('./app.js').Visit} visit
 */
function connectionRow(connection, { edit, remove }, visit) {
  const { name, url, engine, problem } = connection;
  const result = outcome();
  function test() {
    result.say(_('Connecting…'));
    return api('connections/test', { name }, visit).then(
      ({ works, message }) => result.say(message, works ? 'good' : 'bad'),
      result.fail,
    );
  }
  /** @type {(label: string, action: () => unknown, look?: string) => HTMLElement} */
  const act = (label, action, look = '') =>
    button(label, action, { class: `small ${look}`, 'aria-label': `${label}: ${name}` });
  const password = engine && describePassword(connection);
  return h(
    'li',
    {},
    box(
      'stack tight',
      box('row', h('strong', {}, name), engine && badge(engines[engine])),
      problem ? notice(problem, 'bad') : h('code', {}, url),
      password && h('p', { class: 'hint' }, password),
    ),
    box(
      'row',
      !problem && [act(_('Test'), test), act(_('Edit'), () => edit(connection))],
      act(_('Remove'), () => remove(name), 'danger'),
    ),
    result.element,
  );
}

/** @type {import('./app.js').View} */
export async function connectionsView(visit) {
  const result = outcome();
  const content = box('stack');
  const filter = h('input', { type: 'search', 'aria-label': _('Filter'), placeholder: _('Filter') });

  /** @param {Connection} [connection] */
  async function edit(connection) {
    const name = await editConnection(connection);
    if (!name) return;
    filter.value = '';
    await refresh().catch(result.fail);
    result.say(_('“%s” is saved.', name), 'good');
    /** @type {{clients: import('./install.js').Client[]}} */
    const { clients } = await api('clients/list');
    if (!clients.some(({ state, source }) => state && source !== 'demo')) {
      result.element.firstChild?.after(h('p', { class: 'next' }, h('a', { href: '#overview' }, _('Next, connect an AI client to it.'))));
    }
    rescueFocus();
  }

  /** @param {string} name */
  async function remove(name) {
    let warning = '';
    const done = await ask({
      title: _('Remove “%s”?', name),
      content: [h('p', {}, _('Its saved password is deleted too. The database is not touched.'))],
      label: _('Remove'),
      action: async () => ({ warning } = await api('connections/remove', { name })),
    });
    if (!done) return;
    result.say(warning || _('“%s” is removed.', name), warning ? 'warn' : 'good');
    await refresh().then(rescueFocus, result.fail);
  }

  async function refresh() {
    /** @type {{file: string, connections: Connection[]}} */
    const { file, connections } = await api('connections/list', {}, visit);
    if (connections.length === 0) {
      const text = _('Add a PostgreSQL, MySQL, MariaDB or SQLite database by pasting its URL.');
      fill(content, box('card empty', h('h2', {}, _('No connection yet')), h('p', { class: 'muted' }, text)));
      return;
    }
    const list = h('ul', { class: 'card list' });
    const showMatches = () => {
      const wanted = filter.hidden ? '' : filter.value.trim().toLowerCase();
      const matches = connections.filter(({ name, url = '' }) => `${name} ${url}`.toLowerCase().includes(wanted));
      const rows = foldedRows(matches, MOST_UNFOLDED, (match) => connectionRow(match, { edit, remove }, visit));
      fill(list, rows.length > 0 ? rows : h('li', { class: 'muted' }, _('No connection matches.')));
    };
    filter.hidden = connections.length <= MOST_WITHOUT_FILTER;
    filter.oninput = showMatches;
    showMatches();
    fill(content, filter, list, h('p', { class: 'hint' }, _('They are kept in %s, which you may edit.', file)));
  }

  await refresh();
  const add = button(_('Add connection'), () => edit(), { class: 'primary' });
  return [
    heading(_('Connections'), _('Databases that AI clients can read. Passwords stay in the keychain.'), add),
    result.element,
    content,
  ];
}
