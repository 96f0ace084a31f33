-- An ERD's indexes.
SELECT id, entity_id, {ms created_at}, name, column_ids, is_unique, algorithm
FROM table_indexes WHERE entity_id IN ({@erd-entity-ids})
ORDER BY id
