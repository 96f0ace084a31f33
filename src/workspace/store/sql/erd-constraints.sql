-- An ERD's primary keys, unique constraints and checks.
SELECT id, entity_id, {ms created_at}, kind, name, column_ids, expression
FROM table_constraints WHERE entity_id IN ({@erd-entity-ids})
ORDER BY id
