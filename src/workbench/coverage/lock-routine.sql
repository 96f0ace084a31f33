-- Whether this run has got the routine $1 to itself, and whether it may create in its schema.
SELECT pg_try_advisory_xact_lock(1347175247, oid::integer),
       has_schema_privilege(pronamespace, 'CREATE')
FROM pg_proc
WHERE oid = $1
