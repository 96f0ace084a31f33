-- An ERD's columns.
SELECT id, entity_id, {ms created_at}, name, type, is_pk, is_nullable, is_unique, default_value,
  enum_values, comment, max_length, numeric_precision, numeric_scale, sort_order
FROM columns WHERE entity_id IN ({@erd-entity-ids})
ORDER BY coalesce(sort_order, 0), id
