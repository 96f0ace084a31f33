// Labelled fields. An error appears beside its field, and what was typed stays.
import { ApiError } from './api.js';
import { box, fill, h } from './dom.js';

/** @typedef {HTMLInputElement | HTMLSelectElement} Control */
/** @typedef {{hint?: string, wide?: boolean}} Look */

let lastId = 0;

/** @param {[value: string, label: string][]} choices */
export const options = (choices) => choices.map(([value, label]) => h('option', { value }, label));

export class Form {
  /** @type {Map<string, {control: Control, element: HTMLElement, error: HTMLElement}>} */
  #fields = new Map();

  /**
   * @param {string} name
   * @param {string} label
   * @param {Control} control
   * @param {Look} look
   */
  #add(name, label, control, { hint, wide }) {
    const id = (control.id = `field-${++lastId}`);
    const error = h('p', { id: `${id}-error`, class: 'error', role: 'alert' });
    control.setAttribute('aria-describedby', `${id}-error ${hint ? `${id}-hint` : ''}`);
    control.addEventListener('input', () => this.#mark(name, ''));
    const element = box(
      wide ? 'field wide' : 'field',
      h('label', { for: id }, label),
      control,
      error,
      hint && h('p', { id: `${id}-hint`, class: 'hint' }, hint),
    );
    this.#fields.set(name, { control, element, error });
    return element;
  }

  /**
   * @param {string} name
   * @param {string} label
   * @param {Look & {attributes?: Record<string, string>}} [look]
   */
  input(name, label, look = {}) {
    const attributes = { autocomplete: 'off', spellcheck: 'false', ...look.attributes };
    return this.#add(name, label, h('input', attributes), look);
  }

  /**
   * @param {string} name
   * @param {string} label
   * @param {[value: string, label: string][]} choices
   * @param {Look} [look]
   */
  select(name, label, choices, look = {}) {
    return this.#add(name, label, h('select', {}, options(choices)), look);
  }

  /** @param {string} name */
  field(name) {
    const field = this.#fields.get(name);
    if (!field) throw new Error(`The form has no field ${name}.`);
    return field;
  }

  /** @param {string} name */
  control(name) {
    return this.field(name).control;
  }

  /** @param {Record<string, unknown>} values */
  set(values) {
    for (const [name, value] of Object.entries(values)) {
      if (this.#fields.has(name)) this.control(name).value = String(value ?? '');
    }
  }

  /** @param {Record<string, boolean>} shown */
  show(shown) {
    for (const [name, isShown] of Object.entries(shown)) this.field(name).element.hidden = !isShown;
  }

  /** What the fields that are not hidden hold. */
  values() {
    const shown = [...this.#fields].filter(([, { element }]) => !element.hidden);
    return Object.fromEntries(shown.map(([name, { control }]) => [name, control.value]));
  }

  /**
   * @param {string} name
   * @param {string} message
   */
  #mark(name, message) {
    const { control, error } = this.field(name);
    control.setAttribute('aria-invalid', String(message !== ''));
    fill(error, message);
  }

  /**
   * Runs `action`, and resolves to whether it succeeded.
   * @param {() => Promise<unknown>} action
   * @param {(error: unknown) => void} report gets an error that belongs to no field
   * @param {{focus?: boolean}} [how] without `focus`, a fault does not interrupt typing
   */
  async attempt(action, report, { focus = true } = {}) {
    for (const name of this.#fields.keys()) this.#mark(name, '');
    try {
      await action();
      return true;
    } catch (error) {
      const name = (error instanceof ApiError && error.field) || '';
      const field = this.#fields.get(name);
      if (!(error instanceof ApiError) || !field || field.element.hidden) {
        report(error);
        return false;
      }
      this.#mark(name, error.message);
      field.element.closest('details')?.setAttribute('open', '');
      if (focus) field.control.focus();
      return false;
    }
  }
}
