// A tab for each AI client: its entry, its add command, its status, and installing it.
import { api } from './api.js';
import { usableConnections } from './connections.js';
import { badge, box, button, codeBlock, fill, h, heading, notice, outcome, rescueFocus } from './dom.js';
import { Form, options } from './form.js';
import { _ } from './i18n.js';
import { changeEntry, sources, toneOf } from './install.js';

/** @typedef {import('./install.js').Client} Client */
/** @typedef {{text?: string, error?: string}} Pasted */
/**
 * @typedef {object} Details
 * @property {string} hint
 * @property {Pasted} entry
 * @property {Pasted} [command]
 * @property {string[]} [command_notes]
 * @property {Pasted} [dialog]
 * @property {import('./install.js').Status} [status]
 * @property {string[]} notes
 */

/**
 * @param {string} title
 * @param {Pasted | undefined} pasted
 * @param {HTMLElement} [control]
 */
function pastedBlock(title, pasted, control) {
  if (!pasted) return null;
  if (pasted.text) return codeBlock(title, pasted.text, control);
  return box('code', box('row spread', h('h3', {}, title), control), notice(pasted.error ?? '', 'warn'));
}

/**
 * Tabs as the ARIA practices have them: one stop for Tab, and arrow keys within.
 * @param {Client[]} clients
 * @param {(client: Client) => void} onSelect
 */
function tabList(clients, onSelect) {
  const tabs = clients.map(({ id }) => h('button', { role: 'tab', id: `tab-${id}`, 'aria-controls': 'client' }));
  /** @param {number} chosen */
  function select(chosen) {
    tabs.forEach((tab, index) => {
      tab.setAttribute('aria-selected', String(index === chosen));
      tab.tabIndex = index === chosen ? 0 : -1;
    });
    onSelect(clients[chosen]);
  }
  function label() {
    clients.forEach(({ label, state, found }, index) => {
      const mark = state ? badge(_('Added'), toneOf(state)) : found && badge(_('Found'));
      fill(tabs[index], label, mark);
    });
  }
  tabs.forEach((tab, index) => {
    tab.addEventListener('click', () => select(index));
    tab.addEventListener('keydown', (event) => {
      const [before, after] = [index - 1, (index + 1) % tabs.length];
      const moves = { ArrowUp: before, ArrowLeft: before, ArrowDown: after, ArrowRight: after, Home: 0, End: -1 };
      const move = /** @type {Record<string, number | undefined>} */ (moves)[event.key];
      if (move === undefined) return;
      event.preventDefault();
      tabs.at(move)?.focus();
      tabs.at(move)?.click();
    });
  });
  label();
  return { element: h('div', { role: 'tablist', 'aria-label': _('AI clients') }, tabs), select, label };
}

/**
 * The choice of what a client may reach.
 * @param {import('./connections.js').Connection[]} connections
 */
function sourceForm(connections) {
  const form = new Form();
  const meaning = box('wide');
  const element = box(
    'fields',
    form.select('source', _('What it can reach'), Object.entries(sources).map(([id, { label }]) => [id, label]), { wide: true }),
    form.select('connection', _('Connection'), [], { wide: true }),
    form.input('file', _('Workspace file'), { wide: true }),
    meaning,
  );
  /** Shows the fields that the chosen source needs, and returns it. */
  function read(connection = form.control('connection').value) {
    const source = form.control('source').value;
    const writes = source === 'workbench';
    const names = connections.filter(({ engine }) => !writes || engine === 'postgresql').map(({ name }) => name);
    fill(form.control('connection'), options(names.map((name) => [name, name])));
    if (names.includes(connection)) form.set({ connection });
    form.show({ connection: writes || source === 'connection', file: source === 'file' });
    const text = sources[source].meaning;
    fill(meaning, writes ? notice(text, 'warn') : h('p', { class: 'hint' }, text));
    const values = form.values();
    return { source, value: values.connection ?? values.file?.trim() };
  }
  return { form, element, read };
}

/** @type {import('./app.js').View} */
export async function clientsView(visit) {
  const [listing, connections] = await Promise.all([api('clients/list', {}, visit), usableConnections(visit)]);
  /** @type {Client[]} */
  const clients = listing.clients;
  clients.sort((a, b) => Number(b.found) - Number(a.found));
  let client = clients[0];
  let latest = 0;

  const choice = sourceForm(connections);
  const result = outcome();
  const title = box('row spread');
  const body = box('stack');
  const panel = h('section', { role: 'tabpanel', id: 'client', class: 'card' }, title, choice.element, result.element, body);
  const shell = h('select', { 'aria-label': _('Shell') }, options([['sh', 'sh, bash, zsh'], ['fish', 'fish'], ['powershell', 'PowerShell'], ['cmd', 'cmd']]));
  shell.value = listing.shell;

  /** @param {'install' | 'update' | 'remove'} kind */
  async function change(kind) {
    const done = await changeEntry(client, choice.read(), kind);
    if (!done) return;
    const blank = { state: undefined, source: undefined, has_entry: false, has_workbench: false };
    for (const fresh of (await api('clients/list')).clients) {
      if (fresh.id === client.id) Object.assign(client, blank, fresh);
    }
    tabs.label();
    await refresh();
    result.say(done, 'good');
    body.querySelector('button')?.focus();
    rescueFocus();
  }

  /** @type {(label: string, kind: 'install' | 'update' | 'remove', look: string) => HTMLElement} */
  const act = (label, kind, look) => button(label, () => change(kind).catch(result.fail), { class: look });

  /** @param {import('./install.js').Status} status */
  function fileActions({ state, path, detail }) {
    const isThere = state !== 'absent' && state !== 'invalid';
    const buttons = box(
      'row',
      state === 'absent' && act(_('Install…'), 'install', 'primary'),
      isThere && state !== 'installed' && act(_('Update…'), 'update', 'primary'),
      isThere && act(_('Remove…'), 'remove', 'danger'),
    );
    return [detail ? notice(detail, toneOf(state)) : null, box('row', buttons, h('code', { class: 'muted' }, path))];
  }

  /** @param {Details} details */
  function showDetails({ status, notes, entry, hint, command, command_notes = [], dialog }) {
    const hadFocus = document.activeElement === shell;
    fill(title, h('h2', {}, client.label), status && badge(status.label, toneOf(status.state)));
    fill(
      body,
      status && fileActions(status),
      notes.map((note) => notice(note, 'warn')),
      pastedBlock(_('Add command'), command, shell),
      command_notes.map((note) => notice(note, 'warn')),
      pastedBlock(_('Fields of its dialog'), dialog),
      box('stack tight', pastedBlock(_('Configuration'), entry), h('p', { class: 'hint' }, hint)),
    );
    if (hadFocus) shell.focus();
  }

  async function refresh() {
    const turn = ++latest;
    const request = { client: client.id, shell: shell.value, ...choice.read() };
    result.say('');
    const load = async () => {
      const details = await api('clients/show', request, visit).catch((error) => {
        if (turn === latest) throw error;
      });
      if (turn === latest) showDetails(details);
    };
    if (await choice.form.attempt(load, result.fail, { focus: false })) return;
    fill(title, h('h2', {}, client.label));
    // The entry may name a connection or a file that is gone.
    const isThere = request.source === 'workbench' ? client.has_workbench : client.has_entry;
    fill(body, isThere && box('row', act(_('Remove…'), 'remove', 'danger')));
  }

  const tabs = tabList(clients, (chosen) => {
    client = chosen;
    history.replaceState(null, '', `#clients/${client.id}`);
    panel.setAttribute('aria-labelledby', `tab-${client.id}`);
    const source = client.source ?? (client.has_workbench && !client.has_entry ? 'workbench' : listing.source);
    choice.form.set({ source, file: source === 'file' ? client.value : '' });
    choice.read(client.value);
    refresh();
  });
  panel.addEventListener('change', refresh);
  tabs.select(Math.max(0, clients.findIndex(({ id }) => id === visit.detail)));
  return [
    heading(_('AI clients'), _('Let Trestle edit a client’s settings, or copy the entry yourself.')),
    box('clients', tabs.element, panel),
  ];
}
