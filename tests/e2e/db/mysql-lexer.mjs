// Holds the lexer to MariaDB's and MySQL's own reading, on seeded random texts. PostgreSQL and
// SQLite can be linked, so they are the oracles of unit/test-sql-lexer.c.
import assert from 'node:assert/strict';

function makeRandom(seed) {
  const below = (count) => ((seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) >>> 8) % count;
  const pick = (choices) => choices[below(choices.length)];
  const join = (pieces, most) => Array.from({ length: below(most + 1) }, () => pick(pieces)).join('');
  return { pick, join };
}

const pieces = [
  ...["'", "'", '"', '`', '\\', "\\'", "''", '\\\\', '#', '--', '-- ', '--\t', '-', '/*', '*/', '/', '*'],
  ...['\n', '\r', '\f', ' ', ' ', 'a', 'é', '\u00a0', '1', '.', 'e1', '@', '$', ',', 'N', 'x', '_utf8mb4'],
];
const frames = [["'", "'"], ['"', '"'], ['1 `', '`'], ['1 /*', '*/'], ['1 #', '\n'], ['1 --', '\n'], ['1', ''], ['@', '']];

// Says of each text whether the server takes it, and whether it reads its INTO as a key word.
const judge = `
  CREATE TABLE verdict (id int PRIMARY KEY, stores bool) ENGINE = MEMORY;
  DELIMITER //
  CREATE PROCEDURE judge(id int, query text CHARSET utf8mb4) BEGIN
    DECLARE EXIT HANDLER FOR SQLEXCEPTION BEGIN END;
    SET @query = query, @stored = 'nothing';
    PREPARE query FROM @query;
    EXECUTE query;
    INSERT INTO verdict VALUES (id, NOT HEX(@stored) <=> HEX('nothing'));
  END//
  DELIMITER ;
`;

/** A key word amid quotes and comments is seen exactly when the server sees it. */
export async function checkKeyWords(server, trestle) {
  const { pick, join } = makeRandom(20240310);
  const texts = Array.from({ length: 3000 }, () => {
    const [opening, closing] = pick(frames);
    const around = () => join(pieces, 3) + pick([closing, '']);
    return `SELECT ${opening}${around()}${pick(['', ' '])}INTO @stored ${pick(['', '#'])}${around()}`;
  });
  const calls = texts.map((text, id) => `CALL judge(${id}, x'${Buffer.from(text).toString('hex')}');`);
  server.sql(judge + calls.join('\n'), 'cases');

  const counts = [0, 0];
  for (const line of server.sql('SELECT * FROM verdict', 'cases').split('\n')) {
    const [id, stores] = line.split('\t').map(Number);
    const { failed, text } = await trestle.attempt(texts[id]);
    const what = `${JSON.stringify(texts[id])}: ${text}`;
    // The servers forgive a comment that is never closed, and the lexer does not.
    if (/never closed/.test(text) && texts[id].includes('/*')) continue;
    assert.deepEqual([failed, text.includes('INTO stores')], [stores === 1, stores === 1], what);
    counts[stores]++;
  }
  assert.ok(Math.min(...counts) > 100, `hidden and live: ${counts}`);
}

/** A view of any name is found, and so refused for what it calls. */
export async function checkNames(server, trestle) {
  const { join } = makeRandom(7);
  const bare = (id) => `${join(['1', '0x', '1ex', '$', '_', 'é', '\u00a0', 'b'], 3).replace(/^\$/, '')}v${id}`;
  const quoted = (id) => `\`${join([...pieces.filter((piece) => piece !== '`'), '``'], 6)}v${id}\``;
  const names = Array.from({ length: 40 }, (_, id) => (id % 2 ? bare : quoted)(id));
  const create = (name) => Buffer.from(`CREATE VIEW ${name} AS SELECT LOAD_FILE('x') AS a`).toString('hex');
  const run = (name) => `SET @query = CONVERT(x'${create(name)}' USING utf8mb4); PREPARE q FROM @query; EXECUTE q;`;
  server.sql(names.map(run).join('\n'), 'cases');
  for (const name of names.flatMap((each) => [each, `cases.${each}`])) {
    assert.match(await trestle.refusal(`SELECT * FROM ${name}`), /load_file reaches/i, JSON.stringify(name));
  }
}
