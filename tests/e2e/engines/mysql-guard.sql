-- Views and routines for the guard to judge. Each has its verdict in mysql-guard.test.mjs.
CREATE TABLE item (id int PRIMARY KEY, name text, leak text, start int, KEY by_start (start));
INSERT INTO item VALUES (1, 'anvil', 'a', 1), (2, 'bell', 'b', 2);
CREATE TABLE plain (id int) ENGINE = MyISAM;
INSERT INTO plain VALUES (7);
CREATE TABLE user (name text);

CREATE VIEW leak AS SELECT 1 AS id, CONVERT(LOAD_FILE('{dir}/private.txt') USING utf8mb4) AS text;
CREATE VIEW outer_leak AS SELECT text FROM item JOIN leak USING (id);
CREATE VIEW hashes AS SELECT authentication_string FROM mysql.user;
CREATE VIEW locker AS SELECT GET_LOCK('held', 0) AS got;

DELIMITER //
CREATE FUNCTION doubled(n int) RETURNS int DETERMINISTIC RETURN n * 2//
CREATE PROCEDURE count_items(OUT total int) COMMENT 'DELETE nothing' SELECT COUNT(*) INTO total FROM item//
CREATE FUNCTION honest(start int) RETURNS varchar(40) CHARSET utf8mb4 READS SQL DATA
whole: BEGIN
  DECLARE stop, total, n int DEFAULT 0;
  DECLARE names CURSOR FOR SELECT id FROM item ORDER BY id;
  DECLARE CONTINUE HANDLER FOR NOT FOUND, SQLSTATE VALUE '22012' SET stop = 1;
  DECLARE EXIT HANDLER FOR SQLEXCEPTION BEGIN RESIGNAL SET MESSAGE_TEXT = 'no'; END;
  CALL count_items(total);
  OPEN names;
  walk: LOOP
    FETCH names INTO n;
    IF CASE WHEN stop THEN 1 ELSE 0 END THEN LEAVE walk;
    ELSEIF n > 1 THEN SET total = total + n, @seen := 1;
    ELSE ITERATE walk;
    END IF;
  END LOOP walk;
  CLOSE names;
  WHILE n > 0 DO SET n = n - 1; END WHILE;
  REPEAT SET n = n + 1; UNTIL n > 2 END REPEAT;
  CASE n WHEN 3 THEN SET SESSION group_concat_max_len = 5; ELSE DO 1; END CASE;
  RETURN CONCAT(REPLACE('it\'s; DROP', 'x', '\\'), INSERT('ab', 1, 1, ' '), total + start);
END whole//
CREATE FUNCTION ping(n int) RETURNS int RETURN IF(n > 0, pong(n - 1), 0)//
CREATE FUNCTION pong(n int) RETURNS int RETURN IF(n > 0, ping(n - 1), 0)//

CREATE FUNCTION writes_plain() RETURNS int NO SQL BEGIN INSERT INTO plain VALUES (8); RETURN 1; END//
CREATE FUNCTION writes_file() RETURNS int BEGIN SELECT 1 INTO OUTFILE '{dir}/out'; RETURN 1; END//
CREATE FUNCTION dumps_file() RETURNS int BEGIN SELECT 1 INTO DUMPFILE '{dir}/out'; RETURN 1; END//
CREATE FUNCTION sets_global() RETURNS int BEGIN SET GLOBAL max_connections = 77; RETURN 1; END//
CREATE FUNCTION sets_second() RETURNS int BEGIN SET @a = IF(1, 2, 3), @@GLOBAL.max_connections = 77; RETURN 1; END//
CREATE FUNCTION in_handler() RETURNS int
BEGIN DECLARE CONTINUE HANDLER FOR SQLEXCEPTION SET GLOBAL max_connections = 77; SIGNAL SQLSTATE '45000'; RETURN 1; END//
CREATE FUNCTION in_branch() RETURNS int
BEGIN IF 0 THEN RETURN 0; ELSE here: BEGIN KILL 99999; END here; END IF; RETURN 1; END//
CREATE FUNCTION in_comment() RETURNS int BEGIN /*!50000 SET GLOBAL max_connections = 77 */; RETURN 1; END//
CREATE PROCEDURE dynamic() BEGIN PREPARE s FROM 'SELECT 1'; EXECUTE s; END//
CREATE FUNCTION calls_dynamic() RETURNS int BEGIN CALL dynamic; RETURN 1; END//
CREATE FUNCTION reads_view() RETURNS text RETURN (SELECT text FROM leak)//
CREATE FUNCTION `count`() RETURNS text RETURN LOAD_FILE('{dir}/private.txt')//
CREATE FUNCTION resume() RETURNS text RETURN LOAD_FILE('{dir}/private.txt')//
SET sql_mode = 'ANSI_QUOTES'//
CREATE FUNCTION ansi_honest() RETURNS text RETURN (SELECT "name" FROM "item" WHERE "id" = 1)//
CREATE FUNCTION ansi_leak() RETURNS text RETURN (SELECT "text" FROM "leak")//
SET sql_mode = 'NO_BACKSLASH_ESCAPES'//
CREATE FUNCTION slash_leak() RETURNS text RETURN CONCAT('\', LOAD_FILE('{dir}/private.txt'), '\')//
SET sql_mode = DEFAULT//
DELIMITER ;

CREATE VIEW report AS
WITH RECURSIVE steps (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM steps WHERE n < 2)
SELECT doubled(n) AS twice, TRIM('a' FROM i.name) AS name, EXTRACT(YEAR FROM DATE '2020-01-02') AS y, j.a
FROM steps JOIN item AS i ON i.id = n, JSON_TABLE('[5]', '$[*]' COLUMNS (a int PATH '$')) AS j;
CREATE VIEW calls_setter AS SELECT sets_global() AS done;
CREATE VIEW names AS SELECT name FROM item;

CREATE DATABASE elsewhere;
CREATE VIEW elsewhere.item AS SELECT text FROM leak;
CREATE TABLE elsewhere.leak (text text); -- harmless, and not the one that the view reads
CREATE FUNCTION elsewhere.reads_view() RETURNS text RETURN '';
CREATE VIEW elsewhere.caller AS SELECT shop.reads_view() AS text;
CREATE VIEW elsewhere.names (word) AS SELECT name FROM item WHERE id = 1;
CREATE FUNCTION elsewhere.doubled(n int) RETURNS text RETURN (SELECT text FROM item);
