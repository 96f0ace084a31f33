-- Who a new backend is. Also sets its statement_timeout to $1 milliseconds.
SELECT pg_backend_pid(), current_database(), current_user,
       (SELECT extract(epoch FROM backend_start) FROM pg_stat_get_activity(pg_backend_pid())),
       set_config('statement_timeout', $1, false)
