-- One row: the session's SQL modes, whether the server is MariaDB, and the session's database.
SELECT @@SESSION.sql_mode, VERSION() LIKE '%MariaDB%', DATABASE() LIMIT 1
