-- Ends the backend with pid $1, if it is still the one that started at $2.
SELECT pg_terminate_backend(pid)
FROM pg_stat_get_activity($1)
WHERE extract(epoch FROM backend_start)::text = $2
