-- Local only. Like the app, keeps the newest 100 updates, and every revision of another type.
DELETE FROM entity_changes WHERE id IN (
  SELECT id {@revisions-of} AND change_type = 'update'
  ORDER BY {ms created_at} DESC, id DESC LIMIT -1 OFFSET 100)
