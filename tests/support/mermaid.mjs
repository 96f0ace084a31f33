// The `mermaid` package as the judge of our diagrams.
import mermaid from 'mermaid';

/** Throws unless `text` parses. */
export const parseMermaid = (text) => mermaid.parse(text);

/** What a reader sees of an ER diagram once it is drawn: `tables` with their columns, and `lines`. */
export async function drawErDiagram(text) {
  const { JSDOM } = await import('jsdom');
  const drawing = JSDOM.fragment((await mermaid.render('diagram', text)).svg);
  const shown = (parent, selector) => parent.querySelector(selector)?.textContent;
  const tables = [...drawing.querySelectorAll('.node')].map((node) => ({
    name: shown(node, '.name'),
    columns: [...node.querySelectorAll('[class^=row-rect]')].map((row) => ({
      name: shown(row, '.attribute-name'),
      comment: shown(row, '.attribute-comment'),
    })),
  }));
  return { tables, lines: drawing.querySelectorAll('.relationshipLine').length };
}
