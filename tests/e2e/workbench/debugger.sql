-- Routines for the debugger's tests, on top of fixtures/plpgsql.sql.
CREATE EXTENSION pldbgapi;
CREATE TABLE written (id integer);

-- It would swallow a cancel, so only a real end of the backend keeps it from committing.
CREATE FUNCTION write_twice(seconds float8) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO written VALUES (1);
  PERFORM pg_sleep(seconds);
  INSERT INTO written VALUES (2);
EXCEPTION WHEN query_canceled THEN
  INSERT INTO written VALUES (3);
END $$;

CREATE FUNCTION factorial_of(n integer) RETURNS integer LANGUAGE plpgsql AS $$
DECLARE rest integer := 1;
BEGIN
  IF n > 1 THEN
    rest := factorial_of(n - 1);
  END IF;
  RETURN n * rest;
END $$;

CREATE FUNCTION awkward(note text) RETURNS text LANGUAGE plpgsql SET client_min_messages = error AS $$
DECLARE "a:b" integer := 1;
BEGIN
  note := note || "a:b";
  RETURN note;
END $$;

CREATE FUNCTION echo(note text, list integer[]) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
  RETURN note;
END $$;

CREATE FUNCTION make_tables(n integer) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  FOR i IN 1..n LOOP
    EXECUTE format('CREATE TABLE made_%s (id integer)', i);
  END LOOP;
END $$;

-- Makes its own listener fail, and comes to its end while the debugger is connecting to stop it.
CREATE FUNCTION outrun_debugger(fails boolean) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
  LOCK pg_db_role_setting; -- which each new connection reads
  PERFORM pg_cancel_backend(pid) FROM pg_stat_activity WHERE query LIKE '%pldbg_continue%';
  WHILE NOT EXISTS (SELECT FROM pg_locks WHERE NOT granted) LOOP
    PERFORM pg_sleep(0.01);
  END LOOP;
  IF fails THEN RAISE 'its own error'; END IF;
  RETURN 'its own result';
END $$;

CREATE ROLE author LOGIN PASSWORD 'test-Secret-91';
ALTER FUNCTION factorial_of OWNER TO author;
ALTER FUNCTION write_twice OWNER TO author;
GRANT ALL ON written TO author;
