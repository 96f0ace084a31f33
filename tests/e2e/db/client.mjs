import { connect } from '../../support/trestle.mjs';

const tool = 'db_query_read_only';

/** A client of one database. `source` holds more options for `trestle mcp`. */
export async function openCatalog(url, { source = [], env, ...options } = {}) {
  const mcp = await connect(source, { ...options, env: { TRESTLE_DB_URL: url, ...env } });
  const query = (sql, more, callOptions) => mcp.json(tool, { sql, ...more }, callOptions);
  return {
    ...mcp,
    query,
    rows: async (sql, more) => (await query(sql, more)).rows,
    failure: (sql) => mcp.error(tool, { sql }),
    /** The text of the answer or of the error. */
    async attempt(sql) {
      const result = await mcp.call(tool, { sql });
      return { failed: result.isError ?? false, text: result.content[0].text };
    },
  };
}

/** Runs `use` with a client, and closes it. */
export async function withCatalog(url, options, use) {
  const catalog = await openCatalog(url, options);
  try {
    return await use(catalog);
  } finally {
    await catalog.close();
  }
}
