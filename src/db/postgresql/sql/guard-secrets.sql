-- Those sources in the JSON array $1 that would show this user a password now: the statistics once
-- a table of credentials has been analysed, and the settings of a standby that logs in with one.
SELECT ref.number, 'view', 'pg_catalog', ref.name, 'secret', NULL
FROM ROWS FROM (json_to_recordset($1) AS (name text)) WITH ORDINALITY ref (name, number)
WHERE CASE WHEN ref.name IN ('pg_stats', 'pg_statistic')
           THEN EXISTS (
               SELECT FROM pg_catalog.pg_stats
               WHERE schemaname = 'pg_catalog'
                 AND tablename IN ('pg_authid', 'pg_user_mapping', 'pg_subscription')
                 AND attname IN ('rolpassword', 'umoptions', 'subconninfo')
                 AND num_nonnulls(most_common_vals, histogram_bounds, most_common_elems) > 0)
           ELSE EXISTS (
               SELECT FROM pg_catalog.pg_settings
               WHERE name = 'primary_conninfo' AND setting ~* 'password|://[^/]*:.*@') END
