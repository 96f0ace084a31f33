// What the read-only guard costs when it remembers nothing: each call names a relation for the first
// time. No peer asks the catalog.
import assert from 'node:assert/strict';

import { startPostgres } from '../../support/databases.mjs';
import { interleave, lead, report } from '../measure.mjs';
import { contenders } from '../peers.mjs';

const rounds = 9;
const burst = 20;
const define = (n) => `
  CREATE TABLE table${n} AS SELECT ${n} AS id;
  CREATE FUNCTION function${n}() RETURNS int LANGUAGE sql AS 'SELECT id FROM table${n}';
  CREATE VIEW view${n} AS SELECT function${n}() AS id;
  CREATE TABLE plain${n} AS TABLE table${n};`;

export default async function () {
  const postgres = await startPostgres();
  postgres.create('shop');
  postgres.sql(Array.from({ length: (rounds + 1) * burst }, (_, n) => define(n)).join(''), 'shop');
  const peers = contenders(postgres, 'shop');
  const servers = [];
  for (const peer of peers) servers.push(await peer.open());

  const rows = [];
  for (const [name, prefix] of [['A table', 'plain'], ['A view that calls a function', 'view']]) {
    const job = (peer, index) => {
      let turn = 0;
      return async () => {
        const { text, ms } = await servers[index].call(...peer.query(`SELECT * FROM ${prefix}${turn}`));
        assert.deepEqual(peer.rows(text), [[turn++]]);
        return ms;
      };
    };
    const times = await interleave(peers.map(job), { rounds, burst });
    rows.push([`${name}, ms`, ...times, lead(times)]);
  }
  await Promise.all(servers.map((server) => server.close()));
  await postgres.stop();
  report('One row from a relation not seen before', ['', ...peers.map((peer) => peer.name), 'Lead'], rows);
}
