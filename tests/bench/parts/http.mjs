// 16 clients at once over HTTP. Each asks for a row of its own, so that a mixed-up answer shows.
import { startPostgres } from '../../support/databases.mjs';
import { usage } from '../../support/system.mjs';
import { interleave, lead, pgbench, report } from '../measure.mjs';
import { contenders } from '../peers.mjs';
import { loadHttp } from '../wire.mjs';

const ids = Array.from({ length: 16 }, (_, index) => 1000 * (index + 1));
const select = (id) => `SELECT * FROM orders WHERE id = ${id}`;

export async function prepareQueries(peer, referenceOf) {
  const server = await peer.serve();
  const clients = [];
  for (const id of ids) {
    const [tool, args] = peer.query(select(id));
    clients.push({ ...(await server.openSession()), tool, args, expect: referenceOf(id) });
  }
  return { name: peer.name, server, clients };
}

export default async function () {
  const postgres = await startPostgres({ settings: { max_connections: 200 } });
  postgres.create('shop', 'tests/bench/orders.sql');
  const referenceOf = (id) => postgres.sql(`SELECT reference FROM orders WHERE id = ${id}`, 'shop');
  const setups = [];
  for (const peer of contenders(postgres, 'shop')) {
    if (peer.http) setups.push(await prepareQueries(peer, referenceOf));
  }

  const jobs = setups.map(({ server, clients }) => () => loadHttp(server.url, clients, 2));
  const rates = await interleave(jobs, { rounds: 3 });
  const memory = setups.map(({ server }) => usage(server.pid).peakMemory / 1024);
  const floor = pgbench(postgres, 'shop', select(1000), { clients: ids.length }).perSecond;
  report(
    '16 clients over HTTP, one row',
    ['', ...setups.map(({ name }) => name), 'Lead', 'pgbench'],
    [
      ['Calls a second', ...rates, lead(rates, { higherIsBetter: true }), floor],
      ['Peak memory, MiB', ...memory, lead(memory), ''],
    ],
  );
  await Promise.all(setups.map(({ server }) => server.stop()));
  await postgres.stop();
}
