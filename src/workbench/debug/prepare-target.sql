-- The port at which this backend will wait for a debugger, which is its slot in the server.
-- It announces that wait in a notice, and a parallel worker would not stop.
SELECT split_part(virtualtransaction, '/', 1),
       set_config('client_min_messages', 'notice', false),
       set_config('max_parallel_workers_per_gather', '0', false)
FROM pg_locks
WHERE pid = pg_backend_pid() AND locktype = 'virtualxid'
