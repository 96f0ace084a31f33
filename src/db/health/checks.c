#include "db/health/checks.h"

/* Among findings of one severity, those of an earlier check come first. */

static const TrHealthCheck postgresql[] = {
    {"wraparound", "postgresql/wraparound.sql"},
    {"sequences", "postgresql/sequences.sql"},
    {"connections", "postgresql/connections.sql"},
    {"blocked_transactions", "postgresql/blocked-transactions.sql"},
    {"long_transactions", "postgresql/long-transactions.sql", .takes_seconds = TRUE},
    {"invalid_indexes", "postgresql/invalid-indexes.sql"},
    {"unvalidated_constraints", "postgresql/unvalidated-constraints.sql"},
    {"unindexed_foreign_keys", "postgresql/unindexed-foreign-keys.sql"},
    {"dead_rows", "postgresql/dead-rows.sql"},
    {"duplicate_indexes", "postgresql/duplicate-indexes.sql"},
    {"slow_statements", "postgresql/slow-statements.sql", "postgresql/statements-view.sql"},
    {"unused_indexes", "postgresql/unused-indexes.sql"},
    {0},
};

/* InnoDB makes an index for each foreign key, and has no wraparound. Where MySQL and MariaDB
 * differ, the first statement chooses the words. */
static const TrHealthCheck mysql[] = {
    {"auto_increment", "mysql/auto-increment.sql"},
    {"sequences", "mysql/sequences.sql", "mysql/sequence-list.sql"},
    {"connections", "mysql/connections.sql", "mysql/status-table.sql"},
    {"blocked_transactions", "mysql/blocked-transactions.sql", "mysql/lock-waits.sql"},
    {"long_transactions", "mysql/long-transactions.sql", "mysql/transaction-list.sql",
     .takes_seconds = TRUE},
    {"invalid_indexes", "mysql/invalid-indexes.sql"},
    {"unvalidated_constraints", "mysql/unvalidated-constraints.sql", "mysql/enforced-column.sql"},
    {"dead_rows", "mysql/dead-rows.sql"},
    {"duplicate_indexes", "mysql/duplicate-indexes.sql"},
    {"slow_statements", "mysql/slow-statements.sql", "mysql/performance-schema.sql"},
    {"unused_indexes", "mysql/unused-indexes.sql", "mysql/performance-schema.sql"},
    {0},
};

static const TrHealthCheck sqlite[] = {
    {"integrity", "sqlite/integrity.sql", "sqlite/small-file.sql"},
    {"sequences", "sqlite/sequences.sql", "sqlite/sequence-table.sql"},
    {"unvalidated_constraints", "sqlite/unvalidated-constraints.sql", "sqlite/small-file.sql"},
    {"unindexed_foreign_keys", "sqlite/unindexed-foreign-keys.sql"},
    {"dead_rows", "sqlite/dead-rows.sql"},
    {"duplicate_indexes", "sqlite/duplicate-indexes.sql"},
    {0},
};

const TrHealthCheck *
tr_health_checks(TrSqlDialect dialect)
{
    return dialect == TR_SQL_POSTGRESQL ? postgresql : dialect == TR_SQL_MYSQL ? mysql : sqlite;
}
