-- Routines and tests for the tests of coverage, on top of fixtures/plpgsql.sql.
CREATE FUNCTION count_to(n integer) RETURNS integer LANGUAGE plpgsql SET client_min_messages = error AS $$
DECLARE total integer := 0;
BEGIN
  FOR i IN 1..n LOOP total := total + 1; END LOOP;
  RETURN total;
END $$;

CREATE SCHEMA more;
CREATE FUNCTION more.check_unqualified() RETURNS SETOF text LANGUAGE sql AS $$
  SELECT is(Count_To(1000), 1000, 'a name with # TODO in it')
$$;
CREATE FUNCTION more.check_in_string() RETURNS SETOF text LANGUAGE sql AS $$
  SELECT lives_ok('SELECT lend.sum_days(''{}'')') -- lend.balance(1)
$$;

CREATE FUNCTION more.hangs() RETURNS SETOF text LANGUAGE plpgsql AS $$
BEGIN
  DELETE FROM lend.loan;
  LOOP
    BEGIN PERFORM pg_sleep(600); EXCEPTION WHEN query_canceled THEN END;
  END LOOP;
END $$;
CREATE FUNCTION more.spins() RETURNS SETOF text LANGUAGE sql AS $$
  SELECT count_to(2000000000)::text
$$;
CREATE FUNCTION more.commits() RETURNS SETOF text LANGUAGE plpgsql AS $$
BEGIN
  CALL lend.age_loans();
END $$;
CREATE FUNCTION more.bad_tap() RETURNS SETOF text LANGUAGE sql AS $$
  VALUES ('1..4'), ('ok 1'), ('not ok 2 - later # TODO'), ('hello'), (E'not ok 3 - wrong\n# why')
$$;

CREATE ROLE author LOGIN PASSWORD 'test-Secret-91';
ALTER FUNCTION count_to OWNER TO author;
