-- The name of the test $1, for people and for SQL; no row unless it can be run.
SELECT n.nspname || '.' || p.proname, format('%I.%I', n.nspname, p.proname)
FROM pg_proc p JOIN pg_namespace n ON n.oid = p.pronamespace
WHERE p.oid = $1 AND p.proretset AND p.prorettype = 'text'::regtype AND p.pronargs = 0
