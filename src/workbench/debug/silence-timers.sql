-- Opens the listener's transaction, turns off its timers, and lets the last one run out.
BEGIN ISOLATION LEVEL READ COMMITTED;
SELECT set_config(name, '0', false)
FROM pg_settings
WHERE name IN ('client_connection_check_interval', 'idle_in_transaction_session_timeout',
               'transaction_timeout');
SELECT pg_sleep(0.005);
SAVEPOINT unattached
