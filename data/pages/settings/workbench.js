// The managed workbench server, and its entries in a project's files.
import { api } from './api.js';
import { usableConnections } from './connections.js';
import { badge, box, button, fill, h, heading, notice, outcome } from './dom.js';
import { Form } from './form.js';
import { _ } from './i18n.js';
import { sources, toneOf } from './install.js';

/** @typedef {{state: string} & Record<'pid' | 'url' | 'folder' | 'connection' | 'failure', string | null>} Server */
/** @typedef {{id: string, label: string, status: import('./install.js').Status}} ProjectClient */
/** @typedef {{folder?: string, port?: number, connection?: string, clients?: ProjectClient[]}} Project */

const POLL_MS = 1000;

/** @type {Record<string, [label: string, tone: import('./dom.js').Tone]>} */
const states = {
  stopped: [_('Stopped'), ''],
  starting: [_('Starting'), 'warn'],
  running: [_('Running'), 'good'],
  stopping: [_('Stopping'), 'warn'],
  failed: [_('Failed'), 'bad'],
};

/** @param {Server} server */
function serverFacts({ pid, connection, url }) {
  const facts = [['PID', pid], [_('Connection'), connection], ['URL', url]];
  return h('dl', {}, facts.flatMap(([term, value]) => [h('dt', {}, term), h('dd', {}, h('code', {}, value))]));
}

/** @param {string[]} names of the saved PostgreSQL connections */
function projectForm(names) {
  const form = new Form();
  const suggestions = h('datalist', { id: 'folders' });
  const element = box(
    'fields',
    form.input('folder', _('Project folder'), {
      wide: true,
      attributes: { list: 'folders', placeholder: '~/projects/shop' },
    }),
    form.select('connection', _('PostgreSQL connection'), [
      ['', _('Choose…')],
      ...names.map((name) => /** @type {[string, string]} */ ([name, name])),
    ], { hint: _('Edits to it apply at the next start.') }),
    form.input('port', _('Port'), {
      hint: _('It can be changed while the server is stopped.'),
      attributes: { inputmode: 'numeric', value: '7432' },
    }),
    suggestions,
  );
  form.control('folder').addEventListener('input', async () => {
    const request = { folder: form.control('folder').value };
    /** @type {{folders: string[]}} */
    const { folders } = await api('project/folders', request).catch(() => ({ folders: [] }));
    fill(suggestions, folders.sort().map((value) => h('option', { value })));
  });
  return { form, element };
}

/** @type {import('./app.js').View} */
export async function workbenchView(visit) {
  const [state, connections] = await Promise.all([api('state', {}, visit), usableConnections(visit)]);
  const names = connections.filter(({ engine }) => engine === 'postgresql').map(({ name }) => name);
  const { form, element: fields } = projectForm(names);
  const [serverResult, installResult] = [outcome(), outcome()];
  const mark = h('span', { role: 'status' });
  const facts = h('div', { hidden: true });
  const entries = h('ul', { class: 'card list' });
  let [alive, shown] = [false, ''];

  // One request at a time, so that Start or Install sees what the last edit loaded or saved.
  let queue = Promise.resolve(true);
  /** @type {Form['attempt']} */
  const inTurn = (...parts) => (queue = queue.then(() => form.attempt(...parts)));

  /** @param {Server} server */
  function showServer(server) {
    if (shown === JSON.stringify(server)) return;
    shown = JSON.stringify(server);
    alive = server.folder !== null;
    fill(mark, badge(...states[server.state]));
    facts.hidden = !server.url && !server.failure;
    fill(facts, server.failure ? notice(server.failure, 'bad') : server.url && serverFacts(server));
    toggle.textContent = alive ? _('Stop server') : _('Start server');
    toggle.className = alive ? '' : 'primary';
    for (const name of ['folder', 'connection', 'port']) form.control(name).disabled = alive;
  }

  const poll = () => api('state', {}, visit).then(({ server }) => showServer(server), () => {});

  const toggle = button('', async () => {
    const action = alive ? 'server/stop' : 'server/start';
    serverResult.say('');
    // The fields are unlocked again before an error moves the focus to one.
    await inTurn(() => api(action, form.values()).finally(poll), serverResult.fail);
  });

  /** @param {ProjectClient} client */
  async function install({ id, label }) {
    installResult.say('');
    const run = async () => showEntries(await api('project/install', { ...form.values(), client: id }));
    if (!(await inTurn(run, installResult.fail))) return;
    installResult.say(_('The entry is written. Restart %s in this project, and approve its server there.', label), 'good');
    document.getElementById(`install-${id}`)?.focus();
  }

  /** @param {Project} project */
  function showEntries({ clients }) {
    const focused = entries.contains(document.activeElement) && document.activeElement?.id;
    const rows = clients?.map((client) => {
      const { state, label, path, detail } = client.status;
      const about = box(
        'stack tight',
        box('row', h('strong', {}, client.label), badge(label, toneOf(state))),
        h('code', { class: 'muted' }, path),
        detail && h('p', { class: 'hint' }, detail),
      );
      const action = _('Install / update %s', client.label);
      return h('li', {}, about, button(action, () => install(client), { id: `install-${client.id}` }));
    });
    fill(entries, rows ?? h('li', { class: 'muted' }, _('Choose a project folder first.')));
    if (focused) document.getElementById(focused)?.focus();
  }

  /** @param {string | null} folder null for the last one */
  async function loadProject(folder) {
    const before = form.values();
    showEntries({});
    /** @type {Project} */
    const project = await api('project/show', { folder }, visit);
    const connection = names.find((name) => name === project.connection) ?? (before.connection || (names.length === 1 && names[0]));
    // A field that was edited while this loaded is left alone.
    for (const [name, value] of Object.entries({ folder: project.folder, port: project.port, connection })) {
      if (value && form.control(name).value === before[name]) form.set({ [name]: value });
    }
    showEntries(project);
  }

  async function saveProject() {
    if (form.control('folder').value !== '') showEntries(await api('project/save', form.values()));
  }

  fields.addEventListener('change', ({ target }) => {
    const folder = form.control('folder');
    const action = target === folder ? () => loadProject(folder.value.trim()) : saveProject;
    inTurn(action, serverResult.fail, { focus: false });
  });
  showServer(state.server);
  inTurn(() => loadProject(state.server.folder), serverResult.fail, { focus: false });
  const timer = setInterval(poll, POLL_MS);
  visit.signal.addEventListener('abort', () => clearInterval(timer));

  return [
    heading(_('Workbench server'), _('SQL sessions, a PL/pgSQL debugger and test coverage for the agents of one project.')),
    notice(sources.workbench.meaning, 'warn'),
    box(
      'card',
      box('row spread', h('h2', {}, _('Server')), mark),
      names.length === 0 && h('p', {}, h('a', { href: '#connections' }, _('Save a PostgreSQL connection first.'))),
      fields,
      facts,
      serverResult.element,
      box('row', toggle),
    ),
    box(
      'stack tight',
      h('h2', {}, _('Project files')),
      h('p', { class: 'muted' }, _('They hold the server’s private token, never the database password. Trestle keeps them out of Git; in a project without Git, keep them to yourself.')),
    ),
    installResult.element,
    entries,
  ];
}
