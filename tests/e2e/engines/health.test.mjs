// db_health finds each planted fault, its fix mends it, and a clean database has none.
import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';
import { setTimeout } from 'node:timers/promises';

import { starters } from '../../support/databases.mjs';
import { waitFor } from '../../support/system.mjs';
import { hold, open, using } from './client.mjs';

// Near misses: none of these indexes is redundant, and each key has one.
const clean = `
  CREATE TABLE parent (id int PRIMARY KEY, a int, b int, UNIQUE (a));
  CREATE INDEX parent_ab ON parent (a, b);
  CREATE INDEX parent_ba ON parent (b, a);
  CREATE TABLE child (id int PRIMARY KEY, parent int, FOREIGN KEY (parent) REFERENCES parent (id));
  CREATE INDEX child_parent ON child (parent, id);
  CREATE TABLE twin (id integer PRIMARY KEY, FOREIGN KEY (id) REFERENCES parent (id));
  INSERT INTO parent VALUES (1, 1, 1);`;

const digits = `(SELECT 0 AS d ${Array.from({ length: 11 }, (_, n) => `UNION SELECT ${n + 1}`).join(' ')})`;
const manyRows = `${digits} a, ${digits} b, ${digits} c, ${digits} e`;

// Each is a check, the SQL that plants its fault, and the problem to be reported.
const duplicates = [
  ['duplicate_indexes', 'CREATE INDEX second ON parent (b, a)', /second on parent duplicates parent_ba/],
  ['duplicate_indexes', 'CREATE INDEX on_key ON parent (a)', /on_key on parent duplicates/],
  ['duplicate_indexes', 'CREATE INDEX short ON parent (b)', /short on parent is covered by parent_ba/],
];
const unindexed = [
  'unindexed_foreign_keys',
  'CREATE TABLE "Odd name" (x int, y int REFERENCES parent (id)); CREATE INDEX wrong_order ON "Odd name" (x, y)',
  /Odd name.* \("?y"?\) has no index/,
];
const onMysql = [
  ...duplicates,
  ['auto_increment', 'CREATE TABLE `a``b` (id tinyint unsigned AUTO_INCREMENT KEY); INSERT INTO `a``b` VALUES (250)', /a`b\.id is at 250.*255/],
  ['invalid_indexes', 'CREATE TABLE loaded (n int, KEY by_n (n)) ENGINE = MyISAM; ALTER TABLE loaded DISABLE KEYS', /loaded has disabled indexes: by_n/],
  ['dead_rows', `CREATE TABLE holes (n int, t longtext) ENGINE = MyISAM;
    INSERT INTO holes VALUES (1, REPEAT('x', 12000000)), (2, ''); DELETE FROM holes WHERE n = 1`, /holes has 11 MB/],
  ['unused_indexes', `CREATE TABLE big (n int, KEY never (n)); INSERT INTO big SELECT a.d FROM ${manyRows}`, /never on big/],
];
const faults = {
  postgresql: [
    ...duplicates,
    unindexed,
    ['duplicate_indexes', 'ALTER TABLE child ADD CONSTRAINT again UNIQUE (id)', /again on child duplicates child_pkey/],
    ['invalid_indexes', `CREATE TABLE twice AS VALUES (1), (1);\n\\set ON_ERROR_STOP 0
      CREATE UNIQUE INDEX CONCURRENTLY failed ON twice (column1); TRUNCATE twice;
      UPDATE pg_index SET indisvalid = false WHERE indexrelid = 'failed'::regclass`, /failed on twice is invalid/],
    ['unvalidated_constraints', 'ALTER TABLE parent ADD CONSTRAINT positive CHECK (a > 0) NOT VALID', /positive on parent/],
    ['sequences', "CREATE TABLE full_up (id serial); SELECT setval('full_up_id_seq', 2100000000)", /full_up_id_seq is at 2100000000/],
    ['sequences', `CREATE SEQUENCE wide; CREATE TABLE narrow (id smallint DEFAULT nextval('wide'));
      SELECT setval('wide', 30000)`, /wide is at 30000, near the limit of narrow\.id \(32767\)/],
    ['sequences', "CREATE SEQUENCE down INCREMENT -1 MINVALUE -1000; SELECT setval('down', -800)", /down is at -800/],
    ['dead_rows', 'CREATE TABLE churn AS SELECT generate_series(1, 5000); DELETE FROM churn', /churn has 5000 dead rows/],
    ['unused_indexes', 'CREATE TABLE big AS SELECT generate_series(1, 20000) n; CREATE INDEX never ON big (n)', /never on big/],
    ['wraparound', `UPDATE pg_database SET datfrozenxid = (txid_current() + 4294967296 - 1600000000)::text::xid
      WHERE datname = 'shop'`, /database shop .* 74% of the way/,
      "UPDATE pg_database SET datfrozenxid = txid_current()::text::xid WHERE datname = 'shop'"],
  ],
  mariadb: [...onMysql, ['sequences', 'CREATE SEQUENCE ticket MAXVALUE 1000 NOCACHE; DO SETVAL(ticket, 950)', /ticket is at 951/]],
  mysql: [...onMysql, ['unvalidated_constraints', 'ALTER TABLE parent ADD CONSTRAINT positive CHECK (a > 0) NOT ENFORCED', /positive on parent/]],
  sqlite: [
    ...duplicates,
    unindexed,
    ['unvalidated_constraints', 'INSERT INTO child VALUES (1, 404), (2, 405)', /child has 2 rows that refer to no row of parent/],
    ['sequences', 'CREATE TABLE late (id INTEGER PRIMARY KEY AUTOINCREMENT); INSERT INTO late VALUES (1), (9e18); DELETE FROM late WHERE id > 1', /table late are at 9000000000000000000/],
    ['dead_rows', 'CREATE TABLE gone AS SELECT zeroblob(3000000); DROP TABLE gone', /pages are free/],
    ['integrity', `CREATE TABLE pair (a, b); CREATE INDEX stale ON pair (a); INSERT INTO pair VALUES (1, 2);
      PRAGMA writable_schema = ON; UPDATE sqlite_schema SET sql = replace(sql, '(a)', '(b)') WHERE name = 'stale';
      CREATE TABLE reload (n)`, /missing from index stale/],
  ],
};

const settings = {
  postgresql: { shared_preload_libraries: 'pg_stat_statements', autovacuum: 'off' },
  mariadb: { performance_schema: 'ON' },
};

for (const engine of Object.keys(faults)) {
  describe(engine, () => {
    const isPostgres = engine === 'postgresql';
    let server, trestle;
    const sql = (text) => server.sql(text, 'shop');
    const report = () => trestle.json('db_health');
    // Slow statements and unused indexes depend on the machine and on the tests before.
    const findingsOf = async (check) => {
      // InnoDB renews its list of transactions only when nobody has read it for 100 ms.
      if (engine.startsWith('m')) await setTimeout(120);
      const { findings, not_checked } = await report();
      assert.equal(not_checked, undefined);
      return findings.filter((finding) => finding.check === check);
    };
    const waitForFinding = (check) => waitFor(async () => (await findingsOf(check))[0], check, 30);

    before(async () => {
      server = await starters[engine]({ settings: settings[engine] });
      server.create('shop');
      sql(clean);
      if (isPostgres) sql('CREATE SCHEMA "Stats"; CREATE EXTENSION pg_stat_statements SCHEMA "Stats"');
      // These overload operators and functions that the checks use.
      if (isPostgres) sql('CREATE EXTENSION intarray; CREATE EXTENSION citext; CREATE EXTENSION hstore');
      trestle = await open(server.url('shop'), { env: { TRESTLE_LONG_TRANSACTION_SECONDS: '1' } });
    });
    after(() => trestle.close());

    test('finds nothing in a clean database', async () => {
      const { findings, ...rest } = await report();
      // On a busy machine even the INSERT above can be slow.
      assert.deepEqual(findings.filter(({ problem }) => !/calls: INSERT/.test(problem)), []);
      assert.deepEqual(rest, {});
    });

    for (const [check, plant, problem, undo] of faults[engine]) {
      test(`${check}: ${problem.source}`, async () => {
        sql(plant);
        const finding = await waitForFinding(check);
        assert.match(finding.problem, problem);
        sql(undo ?? finding.fix);
        assert.deepEqual(await findingsOf(check), []);
      });
    }

    test('keeps many findings within the budget, worst first, and counts the rest', async () => {
      const indexes = (table) => Array.from({ length: 50 }, (_, n) => `many_${table}_${n}`);
      for (const table of ['t1', 't2', 't3', 't4']) {
        const keys = indexes(table);
        if (engine.startsWith('m')) sql(`CREATE TABLE ${table} (n int, ${keys.map((name) => `KEY ${name} (n)`)})`);
        else sql(`CREATE TABLE ${table} (n int); ${keys.map((name) => `CREATE INDEX ${name} ON ${table} (n);`).join('')}`);
      }
      const text = await trestle.text('db_health');
      sql('DROP TABLE t1; DROP TABLE t2; DROP TABLE t3; DROP TABLE t4');
      const { findings, left_out } = JSON.parse(text);
      assert.ok(Buffer.byteLength(text) <= 20_000);
      const shown = findings.filter(({ check }) => check === 'duplicate_indexes');
      assert.equal(shown.length + left_out.duplicate_indexes, 4 * 49);
      const ranks = findings.map(({ severity }) => ['critical', 'warning', 'notice'].indexOf(severity));
      assert.deepEqual(ranks, ranks.toSorted());
    });

    if (engine === 'sqlite') return;

    test('finds a long transaction and the session that it blocks', async (t) => {
      t.after(hold(server, 'shop', 'BEGIN; UPDATE parent SET b = 2'));
      const long = await waitForFinding('long_transactions');
      t.after(hold(server, 'shop', 'UPDATE parent SET b = 3'));
      const blocked = await waitForFinding('blocked_transactions');
      assert.equal(blocked.fix, long.fix);
      assert.equal((await report()).findings[0].check, 'blocked_transactions');
      sql(blocked.fix);
      await waitFor(() => sql('SELECT b FROM parent') === '3');
      await waitFor(async () => (await findingsOf('blocked_transactions')).length === 0);
    });

    test("finds this database's slow statements, without their values", async () => {
      const sleep = isPostgres ? 'pg_sleep' : 'SLEEP';
      sql(`SELECT ${sleep}(0.3) AS here, 'private'`);
      server.sql(`SELECT ${sleep}(0.3) AS elsewhere, 1, 2`);
      const problems = JSON.stringify(await findingsOf('slow_statements'));
      assert.match(problems, /ms on average over 1 calls: SELECT .?(pg_)?sleep.*here/i);
      assert.doesNotMatch(problems, /private|elsewhere/);
    });

    test('says which checks a user with few rights cannot run', async () => {
      sql(isPostgres ? "CREATE USER guest PASSWORD 'x'" : "CREATE USER guest IDENTIFIED BY 'x'; GRANT SELECT ON shop.* TO guest");
      const url = server.url('shop').replace(/\/\/.*@/, '//guest:x@');
      const { not_checked } = await using(url, (guest) => guest.json('db_health'));
      assert.match(not_checked.long_transactions, /pg_read_all_stats|PROCESS/);
      assert.equal(not_checked.duplicate_indexes, undefined);
    });

    test('finds connections near their limit', async (t) => {
      sql(isPostgres ? 'ALTER DATABASE shop CONNECTION LIMIT 10' : 'SET GLOBAL max_connections = 10');
      for (let n = 0; n < 7; n++) t.after(hold(server, 'shop', 'SELECT 1'));
      const finding = await waitForFinding('connections');
      assert.match(finding.problem, /of its 10 connections/);
      sql(finding.fix);
      assert.deepEqual(await findingsOf('connections'), []);
    });
  });
}
