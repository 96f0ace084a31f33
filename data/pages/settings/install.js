// Changing a client's file, always with the change shown first.
import { api } from './api.js';
import { ask, h, notice } from './dom.js';
import { _ } from './i18n.js';

/** @typedef {{source: string, value?: string}} Source */
/**
 * @typedef {object} Client
 * @property {string} id
 * @property {string} label
 * @property {boolean} found on this machine
 * @property {boolean} has_file
 * @property {boolean} [has_entry] named trestle
 * @property {boolean} [has_workbench]
 * @property {string} [state] of its entry, when it has one
 * @property {string} [source] what that entry serves
 * @property {string} [value]
 */
/** @typedef {{state: string, label: string, path: string, detail: string | null}} Status */

/** @type {Record<string, {label: string, meaning: string}>} */
export const sources = {
  usual: {
    label: _('My workspace and databases'),
    meaning: _('The client can read your saved databases, and the workspace of the ERD Builder Pro CLI if you have it.'),
  },
  desktop: {
    label: _('Desktop workspace and databases'),
    meaning: _('The client can read your saved databases, and the workspace of ERD Builder Pro Desktop.'),
  },
  file: {
    label: _('A workspace file and databases'),
    meaning: _('The client can read your saved databases, and the workspace in this file.'),
  },
  connection: {
    label: _('One connection'),
    meaning: _('Of your databases, the client can read this one only.'),
  },
  workbench: {
    label: _('PostgreSQL workbench'),
    meaning: _('Agents can write to the database through this connection, and drop or delete whatever its user may.'),
  },
  demo: {
    label: _('The demo'),
    meaning: _('The client gets a sample workspace and database, and nothing of yours.'),
  },
};

/**
 * @param {string} state of an entry
 * @returns {import('./dom.js').Tone}
 */
export function toneOf(state) {
  if (state === 'installed') return 'good';
  if (state === 'absent') return '';
  return state === 'different' || state === 'disabled' ? 'warn' : 'bad';
}

/** @param {string} preview */
function showDifference(preview) {
  const lines = preview.trimEnd().split('\n');
  const tagOf = (/** @type {string} */ line) => (line[0] === '+' ? 'ins' : line[0] === '-' ? 'del' : 'span');
  return h('pre', {}, lines.map((line) => h(tagOf(line), {}, line)));
}

/**
 * Resolves to a sentence on what was done, or to '' when the person cancels.
 * @param {Client} client
 * @param {Source} source
 * @param {'install' | 'update' | 'remove'} kind
 */
export async function changeEntry(client, source, kind) {
  const request = { client: client.id, ...source, remove: kind === 'remove' };
  /** @type {{path: string, preview: string, notes: string[]}} */
  const { path, preview, notes } = await api('clients/preview', request);
  const [title, label] = {
    install: [_('Add Trestle to %s', client.label), _('Install')],
    update: [_('Update Trestle in %s', client.label), _('Update')],
    remove: [_('Remove Trestle from %s', client.label), _('Remove')],
  }[kind];
  const done = await ask({
    title,
    label,
    content: [
      !request.remove && notice(sources[source.source].meaning, source.source === 'workbench' ? 'warn' : ''),
      h('p', {}, _('This is the change to %s. The rest of the file stays as it is.', path)),
      showDifference(preview),
      notes.map((note) => notice(note, 'warn')),
    ],
    action: () => api('clients/apply', { ...request, preview }),
  });
  if (!done) return '';
  return request.remove
    ? _('Trestle was removed from %s.', client.label)
    : _('Trestle is installed. Restart %s, and ask it to list your databases.', client.label);
}
