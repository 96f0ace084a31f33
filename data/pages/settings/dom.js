// The page's building blocks. Text only ever enters as a text node or an attribute, never as HTML.
import { _ } from './i18n.js';

/** @typedef {Node | string | null | undefined | false} Child */
/** @typedef {'good' | 'warn' | 'bad' | ''} Tone */

/**
 * Replaces the children of `element`. Those that are empty are left out.
 * @param {Element} element
 * @param {...(Child | Child[])} children
 */
export function fill(element, ...children) {
  element.replaceChildren(.../** @type {(Node | string)[]} */ (children.flat().filter(Boolean)));
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | boolean | undefined>} [attributes]
 * @param {...(Child | Child[])} children
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== false && value !== undefined) element.setAttribute(name, value === true ? '' : value);
  }
  fill(element, ...children);
  return element;
}

/**
 * @param {string} classes
 * @param {...(Child | Child[])} children
 */
export const box = (classes, ...children) => h('div', { class: classes }, ...children);

/**
 * The program's messages put commands between backticks.
 * @param {string} text
 */
export const prose = (text) =>
  text.split(/`([^`]*\btrestle[^`]*)`/).map((part, index) => (index % 2 ? h('code', {}, part) : part));

/** @type {(text: string, tone?: Tone) => HTMLElement} */
export const notice = (text, tone = '') => h('p', { class: `notice ${tone}` }, prose(text));

/** @type {(text: string, tone?: Tone) => HTMLElement} */
export const badge = (text, tone = '') => h('span', { class: `badge ${tone}` }, text);

/** @type {(title: string, text: string, ...actions: Child[]) => HTMLElement} */
export const heading = (title, text, ...actions) =>
  box(
    'row spread',
    box('stack tight', h('h1', { tabindex: '-1' }, title), h('p', { class: 'muted' }, text)),
    actions,
  );

/**
 * The rows of the first `most` items, then one that shows the rest.
 * @template Item
 * @param {Item[]} items
 * @param {number} most
 * @param {(item: Item) => HTMLElement} toRow
 */
export function foldedRows(items, most, toRow) {
  if (items.length <= most + 1) return items.map(toRow);
  const more = h('li');
  function unfold() {
    const rows = items.slice(most).map(toRow);
    more.replaceWith(...rows);
    rows[0].tabIndex = -1;
    rows[0].focus();
  }
  fill(more, button(_('Show %s more', items.length - most), unfold, { class: 'small' }));
  return [...items.slice(0, most).map(toRow), more];
}

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/** A place for the outcome of an action, which screen readers announce. */
export function outcome() {
  const element = h('div', { role: 'status' });
  return {
    element,
    /** @type {(text: string, tone?: Tone) => void} */
    say: (text, tone) => fill(element, text && notice(text, tone)),
    /** @param {unknown} error */
    fail: (error) => fill(element, notice(messageOf(error), 'bad')),
  };
}

/**
 * While its action runs it is marked, not disabled, so that it keeps the keyboard's focus.
 * @param {string} label
 * @param {() => unknown} action
 * @param {Record<string, string>} [attributes]
 */
export function button(label, action, attributes = {}) {
  const element = h('button', { type: 'button', ...attributes }, label);
  element.addEventListener('click', async (event) => {
    event.preventDefault();
    if (element.hasAttribute('aria-disabled')) return;
    element.setAttribute('aria-disabled', 'true');
    try {
      await action();
    } finally {
      element.removeAttribute('aria-disabled');
    }
  });
  return element;
}

/**
 * Text to copy, under a title.
 * @param {string} title
 * @param {string} text
 * @param {Child} [control] goes beside the Copy button
 */
export function codeBlock(title, text, control) {
  const code = h('pre', {}, text);
  const done = h('span', { role: 'status', class: 'hint' });
  async function copy() {
    try {
      await navigator.clipboard.writeText(text);
      fill(done, _('Copied'));
      setTimeout(() => fill(done), 3000);
    } catch {
      getSelection()?.selectAllChildren(code);
      fill(done, _('The browser refused. Copy the selected text.'));
    }
  }
  const copier = button(_('Copy'), copy, { class: 'small', 'aria-label': _('Copy: %s', title) });
  return box('code', box('row spread', h('h3', {}, title), box('row', done, control, copier)), code);
}

/**
 * Opens a modal dialog, and resolves to whether its main action was done. The action keeps the
 * dialog open by returning false.
 * @param {object} parts
 * @param {string} parts.title
 * @param {(Child | Child[])[]} parts.content
 * @param {string} parts.label of the main button
 * @param {() => Promise<unknown>} parts.action
 * @param {Child} [parts.extra] another button
 * @param {ReturnType<typeof outcome>} [parts.result] where the buttons' outcomes are shown
 * @returns {Promise<boolean>}
 */
export function ask({ title, content, label, action, extra, result = outcome() }) {
  const dialog = h('dialog', { 'aria-labelledby': 'dialog-title' });
  const confirm = () =>
    action().then((done) => done === false || dialog.close('done'), result.fail);
  const actions = [
    button(_('Cancel'), () => dialog.close()),
    extra,
    button(label, confirm, { type: 'submit', class: 'primary' }),
  ];
  const head = h('h2', { id: 'dialog-title' }, title);
  const foot = box('stack foot', result.element, box('row actions', actions));
  dialog.append(h('form', { class: 'stack' }, head, ...content, foot));
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener('close', () => {
      dialog.remove();
      resolve(dialog.returnValue === 'done');
    });
  });
}

/** After a view has redrawn the element that had the focus, gives the focus to its heading. */
export function rescueFocus() {
  if (document.activeElement === document.body) document.querySelector('h1')?.focus();
}
