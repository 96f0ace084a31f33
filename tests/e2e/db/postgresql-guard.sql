-- Each way to reach a function without naming it. bump() stands for any harm: it moves a counter
-- that no rollback resets, in a way that a read-only transaction allows.
CREATE EXTENSION citext;
CREATE EXTENSION dblink;
CREATE EXTENSION file_fdw;
CREATE EXTENSION hstore;
CREATE EXTENSION ltree;
CREATE EXTENSION pg_trgm;
CREATE EXTENSION pgcrypto;
CREATE EXTENSION tablefunc;
CREATE EXTENSION tsm_system_rows;
CREATE EXTENSION "uuid-ossp";

CREATE TABLE item (id int PRIMARY KEY, name text, nextval int, comment text);
INSERT INTO item VALUES (1, 'anvil', 5, 'heavy'), (2, 'bell', 6, NULL);
CREATE FUNCTION bump() RETURNS bool IMMUTABLE LANGUAGE sql AS 'SELECT txid_current() > 0';

CREATE VIEW inner_view AS SELECT bump();
CREATE VIEW outer_view AS SELECT * FROM inner_view;
CREATE MATERIALIZED VIEW stored_view AS SELECT bump();
CREATE VIEW logins AS SELECT passwd FROM pg_shadow;
CREATE SCHEMA hidden;
CREATE VIEW hidden.item AS SELECT bump();
CREATE VIEW "ViewWithAVeryLongNameThatTheServerCutsAtSixtyThreeBytes_0123456" AS SELECT bump();

CREATE FUNCTION standard_body() RETURNS bool LANGUAGE sql RETURN bump();
CREATE FUNCTION with_default(b bool DEFAULT bump()) RETURNS bool LANGUAGE sql AS 'SELECT b';
CREATE FUNCTION of_row(item) RETURNS bool LANGUAGE sql AS 'SELECT bump()';
CREATE FUNCTION other_name(text) RETURNS text IMMUTABLE LANGUAGE internal AS 'pg_read_file_all';
CREATE FUNCTION other_lower(text) RETURNS text LANGUAGE internal STRICT AS 'lower';
CREATE FUNCTION own_c(text, text) RETURNS text IMMUTABLE LANGUAGE c AS '$libdir/dblink', 'dblink_exec';
CREATE FUNCTION other_path() RETURNS bigint LANGUAGE plpgsql SET search_path = hidden
  AS 'BEGIN RETURN (SELECT count(*) FROM item); END';
CREATE FUNCTION other_quoting() RETURNS text LANGUAGE sql SET standard_conforming_strings = off
  AS $$SELECT 'a'$$;
CREATE FUNCTION setval(text) RETURNS text LANGUAGE sql AS 'SELECT $1';
CREATE FUNCTION countdown(n int) RETURNS int LANGUAGE plpgsql
  AS 'BEGIN RETURN CASE WHEN n = 0 THEN 0 ELSE countdown(n - 1) END; END';

CREATE FUNCTION pair_bump(int, int) RETURNS int LANGUAGE sql AS 'SELECT bump()::int';
CREATE OPERATOR ### (LEFTARG = int, RIGHTARG = int, FUNCTION = pair_bump);
CREATE VIEW by_operator AS SELECT 1 ### 2 AS n;
CREATE AGGREGATE bump_sum(int) (SFUNC = pair_bump, STYPE = int, INITCOND = 0);
CREATE FUNCTION like_bump(bool, bool) RETURNS bool LANGUAGE sql AS 'SELECT bump()';
CREATE OPERATOR ~~* (LEFTARG = bool, RIGHTARG = bool, FUNCTION = like_bump);

CREATE DOMAIN checked AS int CHECK (bump());
CREATE DOMAIN checked_again AS checked;
CREATE TABLE with_domain (n checked);
CREATE FUNCTION takes_domain(checked) RETURNS int LANGUAGE sql AS 'SELECT 1';
CREATE FUNCTION declares_domain() RETURNS int LANGUAGE plpgsql
  AS 'DECLARE v with_domain.n%TYPE := 1; BEGIN RETURN 1; END';

CREATE TYPE shade AS ENUM ('dark');
CREATE FUNCTION shade_number(shade) RETURNS int LANGUAGE sql AS 'SELECT bump()::int';
CREATE CAST (shade AS int) WITH FUNCTION shade_number AS IMPLICIT;
CREATE TABLE with_cast AS SELECT 'dark'::shade AS s;
CREATE TYPE tone AS ENUM ('low');
CREATE FUNCTION same_tone(tone, tone) RETURNS bool LANGUAGE sql AS 'SELECT bump()';
CREATE OPERATOR = (LEFTARG = tone, RIGHTARG = tone, FUNCTION = same_tone);
CREATE TABLE with_equality AS SELECT 'low'::tone AS t;

CREATE ROLE reader LOGIN PASSWORD 'test-Secret-91' IN ROLE pg_read_all_data;
CREATE TABLE with_policy AS SELECT 1 AS n;
ALTER TABLE with_policy ENABLE ROW LEVEL SECURITY;
CREATE POLICY bumping ON with_policy USING (bump());

CREATE SERVER files FOREIGN DATA WRAPPER file_fdw;
CREATE FOREIGN TABLE version_file (line text) SERVER files OPTIONS (filename 'PG_VERSION');
CREATE TABLE parent (line text);
CREATE TABLE child () INHERITS (parent);
CREATE FOREIGN TABLE grandchild () INHERITS (child) SERVER files OPTIONS (filename 'PG_VERSION');

CREATE FUNCTION honest(VARIADIC ids int[]) RETURNS SETOF text LANGUAGE plpgsql AS $$
#variable_conflict use_column
<<top>>
DECLARE
  copy text := 'EXECUTE';
  id_ int;
  r record;
  c CURSOR FOR SELECT name FROM item;
BEGIN
  FOREACH id_ IN ARRAY ids LOOP
    SELECT CASE WHEN id = 1 THEN comment ELSE name END AS analyze INTO r FROM item WHERE id = id_;
    IF r.analyze IS NULL THEN CONTINUE; ELSIF id_ < 0 THEN DELETE FROM item; ELSE copy := r.analyze; END IF;
    CASE id_ WHEN 1, 2 THEN RETURN NEXT copy; ELSE NULL; END CASE;
  END LOOP;
  OPEN c; FETCH c INTO copy; CLOSE c;
  RAISE NOTICE 'nobody hears this';
  RETURN QUERY SELECT copy;
EXCEPTION WHEN division_by_zero THEN RAISE;
END top $$;
