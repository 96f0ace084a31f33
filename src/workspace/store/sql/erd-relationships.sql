-- An ERD's relationships.
SELECT id, diagram_id, {ms created_at}, source_entity_id, target_entity_id, source_column_id,
  target_column_id, source_handle, target_handle, type, label, on_delete, on_update, constraint_name
FROM relationships WHERE diagram_id = (SELECT d.id {@named})
ORDER BY id
