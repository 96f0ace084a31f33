-- Every PL/pgSQL and SQL routine outside extensions. The columns are named in discovery.c.
SELECT p.oid, n.nspname, p.proname, pg_get_function_identity_arguments(p.oid) COLLATE "C",
       l.lanname,
       -- A body in BEGIN ATOMIC is kept only as a tree.
       CASE p.prosrc WHEN '' THEN pg_get_functiondef(p.oid) ELSE p.prosrc END,
       p.proretset AND p.prorettype = 'text'::regtype, p.pronargs = 0,
       n.nspname = ANY (current_schemas(false)),
       concat(p.proconfig, p.prosrc) ~* 'search_path'
FROM pg_proc p
JOIN pg_namespace n ON n.oid = p.pronamespace
JOIN pg_language l ON l.oid = p.prolang
WHERE l.lanname IN ('plpgsql', 'sql') AND p.prokind IN ('f', 'p')
  AND n.nspname !~ '^(pg_|information_schema$)'
  AND NOT EXISTS (SELECT FROM pg_depend d
                  WHERE d.classid = 'pg_proc'::regclass AND d.objid = p.oid AND d.deptype = 'e'
                  OFFSET 0) -- keeps this a lookup in the index, whatever the statistics say
ORDER BY 2, 3, 4
