-- The ids of an ERD's tables.
SELECT id FROM entities WHERE diagram_id = (SELECT d.id {@named})
