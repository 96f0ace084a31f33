// The `mermaid` package as the judge of our diagrams. It needs a DOM even to parse.
import { JSDOM } from 'jsdom';

globalThis.window ??= new JSDOM('').window;
globalThis.document ??= globalThis.window.document;
const { default: mermaid } = await import('mermaid');

/** Throws unless `text` parses. Gives Mermaid's own model of the diagram. */
export async function parseMermaid(text) {
  await mermaid.parse(text);
  return (await mermaid.mermaidAPI.getDiagramFromText(text)).db;
}

/** The text that a reader sees for a label in that model, where `#35;` is held as a placeholder. */
export const shownText = (label) =>
  label.replace(/ﬂ°°(\d+)¶ß/g, (whole, code) => String.fromCodePoint(Number(code)));
