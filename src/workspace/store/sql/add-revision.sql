-- Local only. Stores the changes $4, of the change type $5, at the time $6.
INSERT INTO entity_changes (entity_type, entity_id, version, user_id, changes, change_type, created_at)
SELECT '{table}', CAST($3 AS text), coalesce(max(version), 0) + 1, $1, $4, $5, $6
{@revisions-of}
RETURNING id
