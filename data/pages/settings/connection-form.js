// The dialog that adds or edits a connection.
import { api } from './api.js';
import { ask, box, button, h, outcome } from './dom.js';
import { Form } from './form.js';
import { _ } from './i18n.js';

/** @typedef {import('./connections.js').Connection} Connection */

/** @type {Record<string, string>} */
export const engines = { postgresql: 'PostgreSQL', mysql: 'MySQL / MariaDB', sqlite: 'SQLite' };

const serverFields = ['host', 'port', 'user', 'socket', 'sslmode', 'sslrootcert', 'sslcert', 'sslkey'];
const urlFields = [...serverFields, 'engine', 'database'];

/** @param {Form} form */
function layOut(form) {
  const more = box(
    'fields',
    form.select('sslmode', _('TLS mode'), [
      ['', _('Automatic')],
      ['verify-full', _('verify-full: check the server and its name')],
      ['verify-ca', _('verify-ca: check the authority only')],
      ['require', _('require: encrypt, check nothing')],
      ['prefer', _('prefer: encrypt if offered')],
      ['disable', _('disable: no TLS')],
    ], { hint: _('Automatic is verify-full for another machine.') }),
    form.input('sslrootcert', _('CA file'), { hint: _('Empty for the system’s authorities.') }),
    form.input('sslcert', _('Client certificate file')),
    form.input('sslkey', _('Client key file')),
    form.input('socket', _('Unix socket'), { hint: _('Instead of a host.') }),
    form.input('timeout', _('Query time limit in seconds'), { attributes: { placeholder: '30' } }),
    form.input('allow', _('Allowed functions and foreign tables'), {
      wide: true,
      hint: _('Names, with commas between them, that the read-only guard should let through.'),
    }),
  );
  const main = box(
    'fields',
    form.input('url', _('Paste a URL to fill in the form'), {
      wide: true,
      attributes: { placeholder: 'postgres://user@host:5432/database' },
    }),
    form.input('name', _('Name')),
    form.select('engine', _('Engine'), Object.entries(engines)),
    form.input('host', _('Host'), { attributes: { placeholder: 'localhost' } }),
    form.input('port', _('Port'), { attributes: { inputmode: 'numeric' } }),
    form.input('database', _('Database')),
    form.input('user', _('User')),
    form.select('keeper', _('Password is kept in'), [
      ['keychain', _('The keychain')],
      ['variable', _('An environment variable')],
      ['none', _('Nowhere, or ~/.pgpass')],
    ]),
    form.input('password', _('Password'), { attributes: { type: 'password' } }),
    form.input('password-env', _('Name of the variable')),
  );
  return [main, h('details', {}, h('summary', {}, _('TLS and more')), more)];
}

/** @param {Form} form */
function showFieldsInUse(form) {
  const [engine, keeper] = ['engine', 'keeper'].map((name) => form.control(name).value);
  const isServer = engine !== 'sqlite';
  form.show(Object.fromEntries([...serverFields, 'keeper'].map((name) => [name, isServer])));
  form.show({
    password: isServer && keeper === 'keychain',
    'password-env': isServer && keeper === 'variable',
  });
  form.control('port').setAttribute('placeholder', engine === 'mysql' ? '3306' : '5432');
  const { element } = form.field('database');
  element.classList.toggle('wide', !isServer);
  element.firstElementChild?.replaceChildren(isServer ? _('Database') : _('Path of the file'));
}

/**
 * Resolves to the name that was saved, or to '' when the person cancels.
 * @param {Connection} [old]
 */
export async function editConnection(old) {
  const form = new Form();
  const result = outcome();
  const content = layOut(form);
  // The server never sends a password back, so a URL that holds one goes to it again on saving.
  let urlWithPassword = '';
  const closing = new AbortController();
  let reading = Promise.resolve(true);

  async function readUrl() {
    const url = form.control('url').value;
    if (url.trim() === '') return;
    const fields = await api('connections/parse', { url });
    if (form.control('url').value !== url) return;
    // The URL comes back without its password and TLS settings, so it must not be read again.
    form.set({ ...Object.fromEntries(urlFields.map((name) => [name, ''])), ...fields, url: '' });
    form.control('url').setAttribute('placeholder', fields.url);
    if (form.control('name').value === '') form.set({ name: fields.database?.split(/[\\/]/).at(-1) });
    urlWithPassword = fields.has_password ? url : '';
    if (fields.has_password) form.set({ keeper: 'keychain', password: '' });
    update();
  }

  function update() {
    showFieldsInUse(form);
    const kept = old?.keychain ? _('Unchanged') : '';
    form.control('password').setAttribute('placeholder', urlWithPassword ? _('Taken from the URL') : kept);
  }

  /** @param {(request: object) => Promise<unknown>} action */
  async function submit(action) {
    // A URL that was refused filled in nothing, so the fields below it do not describe it.
    if (!(await reading) && !(await (reading = form.attempt(readUrl, result.fail)))) return false;
    const values = form.values();
    const inKeychain = values.keeper === 'keychain';
    const request = {
      ...values,
      replaces: old?.name,
      password_url: inKeychain ? urlWithPassword : '',
      keep_password: inKeychain && Boolean(old?.keychain),
    };
    result.say('');
    return form.attempt(() => action(request), result.fail);
  }

  /** @param {object} request */
  async function test(request) {
    result.say(_('Connecting…'));
    const { works, message } = await api('connections/test', request, closing).finally(() => result.say(''));
    result.say(message, works ? 'good' : 'bad');
  }

  const startReading = () => (reading = form.attempt(readUrl, result.fail, { focus: false }));
  form.control('url').addEventListener('change', startReading);
  form.control('url').addEventListener('input', (event) => {
    if (/** @type {InputEvent} */ (event).inputType === 'insertFromPaste') startReading();
  });
  for (const name of ['engine', 'keeper']) form.control(name).addEventListener('change', update);
  if (old) {
    const keeper = old['password-env'] ? 'variable' : old.keychain ? 'keychain' : 'none';
    form.set({ ...old, url: '', keeper });
  }
  update();

  const saved = await ask({
    title: old ? _('Edit “%s”', old.name) : _('Add connection'),
    content,
    result,
    label: _('Save'),
    extra: button(_('Test'), () => submit(test)),
    action: () => submit((request) => api('connections/save', request)),
  });
  closing.abort();
  return saved ? form.control('name').value.trim() : '';
}
