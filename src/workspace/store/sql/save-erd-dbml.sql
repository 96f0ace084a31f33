-- Local only. Apart from save-erd, because old files lack the column.
UPDATE main.diagrams SET dbml_source = $3 WHERE id = $2
