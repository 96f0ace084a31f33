// Translations come from the program's gettext catalog. The server and xgettext both find a message
// by its call, so the first argument is always one whole string literal.

/** @type {{language: string, messages: Record<string, string>}} */
const catalog = await (await fetch('/messages.json')).json();
document.documentElement.lang = catalog.language;

/**
 * Translates `text`, and fills in each %s, or %2$s where a language changes the order.
 * @param {string} text
 * @param {...(string | number)} values
 */
export function _(text, ...values) {
  let next = 0;
  return (catalog.messages[text] ?? text).replace(/%(?:(\d)\$)?s/g, (mark, place) =>
    String(values[place ? place - 1 : next++]),
  );
}
