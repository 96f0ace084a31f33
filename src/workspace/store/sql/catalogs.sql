-- Local only. The user's saved databases, last changed first: the cells of CatalogCell, in accounts.c.
SELECT c.id, c.database_name, coalesce(nullif(c.label, ''), a.name), a.type, a.host, a.port, a."user",
  a.password, a.environment, a.ssl_mode, a.ssl_ca, a.ssl_cert, a.ssl_key, a.query_timeout_ms
FROM db_catalogs c JOIN db_accounts a ON a.id = c.account_id
WHERE a.user_id = $1
ORDER BY {ms c.updated_at} DESC, c.id DESC
