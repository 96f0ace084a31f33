-- Has a running statement check every $1 milliseconds that its client is still there.
SELECT set_config('client_connection_check_interval', $1, false)
WHERE current_setting('server_version_num')::integer >= 140000
