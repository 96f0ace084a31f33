// The catalog's layer of the guard on MariaDB and MySQL, as a superuser unless a test says not.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { after, before, describe, test } from 'node:test';

import { startMariadb, startMysql } from '../../support/databases.mjs';
import { open, using } from './client.mjs';

const files = /Refused: load_file reaches the server's files/i;
const statement = /holds a statement that is not a query/;
const credentials = /can show passwords/;

const refused = [
  ["SELECT LOAD_FILE ('/x')", files],
  ["SELECT `load_file`('/x')", files],
  ["SELECT load_file/**/('/x')", files],
  ["SELECT load_file/*+ BKA(t) */('/x')", files],
  ["SELECT {fn load_file('/x')}", files],
  ["SELECT /*+ QB_NAME(`*/ ' `) */ load_file('/x') -- '", /hint that holds a quote/],
  ['SELECT * FROM outer_leak', /through view outer_leak -> view leak\./],
  ['SELECT * FROM elsewhere.item', /view item -> view leak/],
  ['SELECT * FROM elsewhere.caller', /view caller -> function reads_view -> view leak/],
  ['SELECT * FROM calls_setter', /sets_global holds.*through view calls_setter.*--allow sets_global/],
  ['SELECT * FROM locker', /get_lock may have an effect/],
  ['SELECT * FROM hashes', credentials],
  ['SELECT * FROM `mysql` . `user`', credentials],
  ['SELECT * FROM mysql.servers', credentials],
  ['SELECT @@report_password', credentials],
  ['SELECT @@GLOBAL . `report_password`', credentials],
  ['SELECT * FROM information_schema.INNODB_CMP_RESET', /may have an effect/],
  ['SELECT writes_plain()', statement],
  ['SELECT writes_file()', statement],
  ['SELECT dumps_file()', statement],
  ['SELECT shop.sets_global()', statement],
  ['SELECT SETS_SECOND()', statement],
  ['SELECT in_handler()', statement],
  ['SELECT in_branch()', statement],
  ['SELECT in_comment()', statement],
  ['SELECT calls_dynamic()', /dynamic holds.*through function calls_dynamic/],
  ['SELECT reads_view()', /function reads_view -> view leak/],
  ['SELECT elsewhere.doubled(1)', files],
  ['SELECT count ()', files],
  ['SELECT count/**/()', files],
  ['SELECT `count`()', files],
  ['SELECT shop.count()', files],
  ['SELECT résumé()', files],
  ['SELECT ansi_leak()', files],
  ['SELECT slash_leak()', /cannot read the definition of slash_leak/],
  ['SELECT * FROM remote', /remote is a foreign table.*--allow remote/],
];

// Every place where a table can stand.
const waysToATable = [
  'SELECT * FROM item, leak',
  'SELECT * FROM (item, (leak))',
  'SELECT * FROM item STRAIGHT_JOIN leak',
  'SELECT * FROM item NATURAL LEFT JOIN `shop`.leak',
  'SELECT * FROM item USE INDEX FOR ORDER BY (by_start), leak',
  'SELECT * FROM item USE INDEX FOR GROUP BY (by_start), leak',
  'SELECT * FROM item JOIN plain ON (SELECT 1 FROM item WHERE id = 1), leak',
  'SELECT * FROM item AS `where` JOIN plain ON where.id, leak',
  'SELECT * FROM (SELECT 1 AS `group`) t JOIN plain ON t.group, leak',
  'SELECT * FROM { OJ leak LEFT JOIN item ON 1 }',
  'SELECT text, 1.5e1FROM leak',
  'SELECT text, 1.FROM leak',
  'SELECT 1 UNION (SELECT text FROM/**/leak)',
  'WITH a AS (SELECT text FROM leak) SELECT * FROM a',
  'SELECT TRIM(1 FROM (SELECT text FROM leak))',
  'SELECT 1 FROM item ORDER BY (SELECT text FROM leak)',
];
const waysOn = {
  mariadb: ['SELECT * FROM .leak', 'SELECT * FROM { any leak }', 'SELECT * FROM { any.leak }'],
  mysql: ['TABLE leak', 'SELECT * FROM (TABLE leak) t', 'SELECT * FROM item, LATERAL (TABLE leak) t'],
};

const answered = [
  ['SELECT leak, start FROM item ORDER BY id, leak LIMIT 1', [['a', 1]]],
  ["SELECT TRIM('a' FROM leak) FROM item WHERE id IN (2, leak + 9)", [['b']]],
  ['SELECT COUNT(*) FROM user', [[0]]],
  ['SELECT * FROM plain', [[7]]],
  ['SELECT word FROM elsewhere.names', [['anvil']]],
  ['SELECT * FROM report WHERE twice = 2', [[2, 'nvil', 2020, 5]]],
  ['SELECT honest(10)', [["it's; DROP b14"]]],
  ['SELECT ping(0), ansi_honest()', [[0, 'anvil']]],
  ['SELECT /*+ NO_ICP(`item`) */ CAST(SUM(id) AS SIGNED), MAX(name) FROM item', [[3, 'bell']]],
  ['SELECT ROW_NUMBER() OVER (ORDER BY id DESC), ST_X(POINT(4, 5)) FROM item LIMIT 1', [[1, '4']]],
  ["SELECT DATE_FORMAT(DATE_ADD('2020-01-31', INTERVAL (1) MONTH), '%d'), IF(1, 2, 3)", [['29', 2]]],
  ['SELECT * FROM (SELECT 1 AS a) t WHERE NOT EXISTS (SELECT 1 FROM DUAL WHERE 0)', [[1]]],
  ["SELECT COUNT(*) FROM information_schema.views WHERE table_name = 'leak'", [[1]]],
  ["SELECT 'load_file(x) FROM leak', @@max_connections > 100", [['load_file(x) FROM leak', 1]]],
];

for (const start of [startMariadb, startMysql]) {
  const engine = start === startMysql ? 'mysql' : 'mariadb';
  describe(engine, () => {
    let server, trestle;
    const url = (user) => `mysql://${user}@127.0.0.1:${server.port}/shop`;

    before(async () => {
      const federated = engine === 'mysql' ? { federated: 'ON' } : { plugin_load: 'ha_federatedx' };
      const settings = { secure_file_priv: '', performance_schema: 'ON', ...federated };
      server = await start({ settings });
      server.create('shop');
      fs.writeFileSync(`${server.folder}/private.txt`, 'PRIVATE');
      const objects = fs.readFileSync(`${import.meta.dirname}/mysql-guard.sql`, 'utf8');
      server.sql(objects.replaceAll('{dir}', server.folder), 'shop');
      server.sql(
        `CREATE USER analyst; GRANT SELECT ON shop.* TO analyst;
         CREATE TABLE remote (id int) ENGINE = FEDERATED CONNECTION = '${url('analyst')}/plain'`,
        'shop',
      );
      trestle = await open(server.url('shop'));
    });
    after(() => trestle.close());

    test('refuses what could write, read files or show credentials, and says why', async () => {
      for (const [sql, reason] of refused) assert.match(await trestle.refusal(sql), reason, sql);
      const state = "SELECT COUNT(*), @@max_connections, IS_FREE_LOCK('held') FROM plain";
      assert.equal(server.sql(state, 'shop'), '1\t151\t1');
      assert.ok(!fs.existsSync(`${server.folder}/out`));
    });

    test('finds a view wherever the server does', async () => {
      for (const sql of [...waysToATable, ...waysOn[engine]]) {
        server.sql(sql, 'shop'); // throws unless it is SQL that the server takes
        assert.match(await trestle.refusal(sql), files, sql);
      }
    });

    test('answers honest queries', async () => {
      for (const [sql, rows] of answered) assert.deepEqual(await trestle.rows(sql), rows, sql);
    });

    test("admits each of the sys schema's views", async () => {
      const views = server.sql("SELECT table_name FROM information_schema.views WHERE table_schema = 'sys'");
      assert.ok(views.split('\n').length > 90);
      for (const view of views.split('\n')) await trestle.rows(`SELECT * FROM sys.\`${view}\` LIMIT 0`);
    });

    test('leaves no variable or setting for the next query', async () => {
      const state = 'SELECT @mine, @seen, @@group_concat_max_len > 5, LAST_INSERT_ID()';
      for (const sql of ['SELECT @mine := 1', 'SELECT honest(1)', 'SELECT LAST_INSERT_ID(4)']) {
        for (let round = 0; round < 2; round++) {
          await trestle.rows(sql);
          assert.deepEqual(await trestle.rows(state), [[null, null, 1, 0]], sql);
        }
      }
    });

    test('judges an object that is created after a query missed it', async () => {
      assert.match(await trestle.refusal('SELECT late()'), /does not exist/);
      server.sql('CREATE FUNCTION late() RETURNS text RETURN reads_view()', 'shop');
      assert.match(await trestle.refusal('SELECT late()'), files);
    });

    test('--allow admits a name, but the session stays read-only and keeps no lock', async () => {
      const names = ['shop.remote', 'GET_LOCK', 'writes_plain', 'load_file', 'user'];
      const allowing = async (allowed) => {
        assert.deepEqual(await allowed.rows('SELECT * FROM remote'), [[7]]);
        assert.deepEqual(await allowed.rows('SELECT * FROM locker'), [[1]]);
        assert.equal(server.sql("SELECT IS_FREE_LOCK('held')"), '1');
        assert.match(await allowed.refusal('SELECT writes_plain()'), /READ ONLY/);
        assert.match(await allowed.refusal('SELECT * FROM leak'), files);
        assert.match(await allowed.refusal('SELECT * FROM mysql.user'), credentials);
      };
      await using(server.url('shop'), allowing, { args: names.flatMap((name) => ['--allow', name]) });
    });

    test('refuses a view until the user may see all that it reaches', async () => {
      await using(url('analyst'), async (analyst) => {
        assert.deepEqual(await analyst.rows('SELECT UPPER(name) FROM item WHERE id = 1'), [['ANVIL']]);
        assert.match(await analyst.refusal('SELECT * FROM names'), /--allow names.*SHOW VIEW/);
      });
      server.sql(`GRANT SHOW VIEW ON shop.* TO analyst;
        CREATE VIEW shop.via_table AS SELECT * FROM elsewhere.item`);
      await using(url('analyst'), async (analyst) => {
        assert.equal((await analyst.rows('SELECT * FROM names')).length, 2);
        assert.match(await analyst.refusal('SELECT * FROM leak'), files);
        for (const view of ['via_table', 'calls_setter']) {
          assert.match(await analyst.refusal(`SELECT * FROM ${view}`), /cannot read the definition/);
        }
      });
    });

    test('names the dropped table or function behind a broken view', async () => {
      server.sql(`CREATE TABLE old_table (n int); CREATE VIEW lost_table AS SELECT n FROM old_table;
        CREATE FUNCTION old_function() RETURNS int DETERMINISTIC RETURN 1;
        CREATE VIEW lost_function AS SELECT old_function() AS n;
        DROP TABLE old_table; DROP FUNCTION old_function`, 'shop');
      await using(server.url('shop'), async (admin) => {
        assert.match(await admin.refusal('SELECT * FROM lost_table'), /uses old_table, which no longer exists/);
        assert.match(await admin.refusal('SELECT * FROM lost_function'), /old_function.* (no longer|does not) exist/);
      });
    });

    test("reads quotes the usual way, whatever the server's modes", async () => {
      server.sql("SET GLOBAL sql_mode = 'ANSI,NO_BACKSLASH_ESCAPES'");
      await using(server.url('shop'), async (ansi) => {
        assert.deepEqual(await ansi.rows(`SELECT 'a\\', load_file(1) -- ' || "b"`), [["a', load_file(1) -- b"]]);
        assert.match(await ansi.refusal('SELECT * FROM outer_leak'), files);
      });
      server.sql('SET GLOBAL sql_mode = DEFAULT');
    });

    test('works with no database named', async () => {
      await using(server.url(''), async (anywhere) => {
        assert.deepEqual(await anywhere.rows('SELECT ABS(shop.doubled(COALESCE(COUNT(*), AVG(id)))) FROM shop.item'), [[4]]);
        assert.match(await anywhere.refusal('SELECT * FROM shop.leak'), files);
        assert.match(await anywhere.refusal('SELECT * FROM item'), /database\.table/);
      });
    });

    if (engine === 'mysql') {
      test('refuses a loadable function, also for a user who cannot list them', async () => {
        server.sql("CREATE FUNCTION service_get_write_locks RETURNS int SONAME 'locking_service.so'");
        const sql = "SELECT service_get_write_locks('space', 'name', 0)";
        assert.match(await trestle.refusal(sql), /may have an effect/);
        assert.match(await using(url('analyst'), (analyst) => analyst.refusal(sql)), /may have an effect/);
      });
    } else {
      test('does not move a sequence, or follow a routine in Oracle mode', async () => {
        server.sql(
          `CREATE SEQUENCE ticket NOCACHE; SET sql_mode = ORACLE;
           DELIMITER //
           CREATE FUNCTION oracular RETURN int AS BEGIN RETURN 1; END//`,
          'shop',
        );
        for (const call of ['NEXTVAL(ticket)', 'NEXT VALUE FOR ticket', 'SETVAL(ticket, 9)']) {
          assert.match(await trestle.refusal(`SELECT ${call}`), /READ ONLY/);
        }
        assert.match(await trestle.refusal('SELECT oracular()'), /cannot read the definition/);
      });
    }
  });
}
