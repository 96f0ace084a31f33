-- Local only. Every row that does not belong to the ERD $2: its TrErdPart, then its id.
WITH own AS (SELECT id FROM entities WHERE diagram_id = $2 AND id IS NOT NULL)
SELECT 0, id FROM entities WHERE diagram_id IS NULL OR diagram_id <> $2
UNION ALL SELECT 1, id FROM columns WHERE entity_id IS NULL OR entity_id NOT IN own
UNION ALL SELECT 2, id FROM table_constraints WHERE entity_id NOT IN own
UNION ALL SELECT 3, id FROM table_indexes WHERE entity_id NOT IN own
UNION ALL SELECT 4, id FROM relationships WHERE diagram_id IS NULL OR diagram_id <> $2
