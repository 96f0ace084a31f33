-- An ERD's tables. The five erd- queries give their cells in the order of content/erd.h.
SELECT id, diagram_id, {ms created_at}, name, x, y, color, comment
FROM entities WHERE diagram_id = (SELECT d.id {@named})
ORDER BY id
