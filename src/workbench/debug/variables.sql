-- The variables of the selected frame of debugger $1. The columns are named in stop.c.
-- An array is turned into JSON through text, so that no code of its element type runs.
SELECT v.name, v.varclass = 'A', v.linenumber, v.dtype, format_type(v.dtype, NULL), t.typtype,
       t.typcategory = 'A', t.typcategory = 'S',
       CASE t.typcategory WHEN 'A' THEN format_type(nullif(t.typelem, 0), NULL) ELSE 'text' END,
       coalesce(a.json::text, v.value),
       -- jsonb cannot hold every json value.
       coalesce(CASE WHEN t.typelem <> 'json'::regtype THEN jsonb_pretty(a.json::jsonb) END,
                a.json::text, v.value)
FROM pldbg_get_variables($1) WITH ORDINALITY v
LEFT JOIN pg_type t ON t.oid = v.dtype,
LATERAL (
  SELECT CASE
    WHEN t.typcategory <> 'A' OR t.typdelim <> ',' OR v.value !~ '^[{[].*}$' THEN NULL
    WHEN t.typelem = ANY ('{int2, int4, int8, float4, float8, numeric}'::regtype[])
      THEN to_json(v.value::numeric[])
    WHEN t.typelem = 'boolean'::regtype THEN to_json(v.value::boolean[])
    WHEN t.typelem = ANY ('{json, jsonb}'::regtype[]) THEN to_json(v.value::json[])
    ELSE to_json(v.value::text[])
  END AS json
) a
WHERE v.name NOT LIKE '\_\_Case\_\_Variable\_%'
ORDER BY v.ordinality
