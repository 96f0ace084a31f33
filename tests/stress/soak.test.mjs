// Mixed calls on every engine, with cancellations and a restart of the database. Memory,
// descriptors and the server's sessions must stay flat.
//
//   TRESTLE_SOAK_CALLS=200000 ./dev test tests/stress/soak.test.mjs
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { starters } from '../support/databases.mjs';
import { usage, waitFor } from '../support/system.mjs';
import { modernCall, startRaw } from '../support/trestle.mjs';

const total = Number(process.env.TRESTLE_SOAK_CALLS ?? 200_000);
const PHASES = 5; // the first warms up, and the database restarts after the second
const CLIENTS = 4;
const callsInPhase = Math.ceil(total / Object.keys(starters).length / PHASES);

const schema = `CREATE TABLE item (id int PRIMARY KEY, name text);
  INSERT INTO item VALUES ${Array.from({ length: 1000 }, (_, id) => `(${id}, 'name ${id}')`)}`;
const slow = 'SELECT sum(a.id + b.id + c.id + d.id) AS slow FROM item a, item b, item c, item d';

const query = (sql) => ['db_query_read_only', { sql }];
const mix = [
  [() => query('SELECT * FROM item ORDER BY id'), () => '"truncated":true'],
  [() => query('SELECT nmae FROM item'), () => 'Nearest names: name'],
  [() => query('DELETE FROM item'), () => 'Refused'],
  [() => ['db_read_schema', {}], () => 'item'],
  [(n) => ['db_explain', { sql: `SELECT * FROM item WHERE id = ${n}` }], () => '\n\nitem'],
];
const oneRow = [(n) => query(`SELECT name, ${n} FROM item WHERE id = ${n % 1000}`), (n) => `["name ${n % 1000}",${n}]`];
const health = [() => ['db_health', {}], () => '"findings"'];

/** A client that keeps nothing of a finished call. */
function connect(url) {
  const raw = startRaw([], { env: { TRESTLE_DB_URL: url } });
  const waiting = new Map();
  const reading = (async () => {
    for (let message; (message = await raw.next()); waiting.delete(message.id)) waiting.get(message.id)?.(message);
    assert.equal(waiting.size, 0, 'Trestle ended with calls unanswered');
  })();
  let calls = 0;

  async function callNext() {
    const n = ++calls;
    if (n % 100 === 50) {
      raw.send(modernCall(n, ...query(slow)));
      // At each stage of the call in turn: before it starts, in the guard, and on the server.
      await new Promise((resolve) => setTimeout(resolve, (n / 100) % 8));
      raw.send({ jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId: n } });
      return;
    }
    const [make, expected] = n % 500 === 0 ? health : (mix[n % 20] ?? oneRow);
    const answer = await new Promise((resolve) => {
      waiting.set(n, resolve);
      raw.send(modernCall(n, ...make(n)));
    });
    const { text } = answer.result.content[0];
    assert.ok(text.includes(expected(n)), text);
  }

  async function run(count) {
    const end = calls + count;
    const client = async () => {
      while (calls < end) await callNext();
    };
    await Promise.race([reading, Promise.all(Array.from({ length: CLIENTS }, client))]);
  }
  return { ...raw, run };
}

/** How many sessions Trestle has on the server, and how many still run a cancelled query. */
function sessions(server) {
  if (server.engine === 'sqlite') return { open: 0, busy: 0 };
  const sql =
    server.engine === 'postgresql'
      ? "SELECT count(*), count(*) FILTER (WHERE state <> 'idle') FROM pg_stat_activity WHERE datname = 'shop'"
      : "SELECT COUNT(*), COUNT(info) FROM information_schema.processlist WHERE db = 'shop'";
  const [open, busy] = server.sql(sql).split('\t').map(Number);
  return { open, busy };
}

for (const [engine, start] of Object.entries(starters)) {
  test(engine, { timeout: Infinity }, async (t) => {
    const server = await start();
    server.create('shop');
    server.sql(schema, 'shop');
    const trestle = connect(server.url('shop'));
    t.after(() => trestle.child.kill());

    const samples = [];
    for (let phase = 1; phase <= PHASES; phase++) {
      await trestle.run(callsInPhase);
      await waitFor(() => sessions(server).busy === 0, 'the cancelled queries to end', 20);
      samples.push({ ...usage(trestle.child.pid), sessions: sessions(server).open });
      if (phase === 2 && engine !== 'sqlite') await server.stop().then(server.start);
    }
    for (const key of ['memory', 'descriptors', 'threads', 'sessions']) {
      t.diagnostic(`${key}: ${samples.map((sample) => sample[key]).join(', ')}`);
    }

    // The pools of sessions and threads move a little with the timing of the calls.
    const [warm, last] = [samples[0], samples.at(-1)];
    assert.ok(last.memory - warm.memory < 3 * 1024, 'memory grew');
    assert.ok(last.descriptors <= warm.descriptors + 2 * CLIENTS, 'descriptors grew');
    assert.ok(last.sessions <= warm.sessions + CLIENTS, 'sessions grew');
    assert.equal(await trestle.close(), 0);
    await server.stop();
  });
}
