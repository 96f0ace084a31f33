-- One row if the debugger is known not to be preloaded. Most roles cannot see the setting.
SELECT FROM pg_settings WHERE name = 'shared_preload_libraries' AND setting !~ 'plugin_debugger'
