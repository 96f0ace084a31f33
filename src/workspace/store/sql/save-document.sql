-- Local only. Gives the Note or Flowchart $2 the title $3 and the content $4, at the time $5.
UPDATE {table} SET title = $3, {content} = $4, updated_at = $5, _version = coalesce(_version, 0) + 1
WHERE id = $2
