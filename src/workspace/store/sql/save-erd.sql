-- Local only. Gives the ERD $2 the name $3 and the viewport $5 to $7, at the time $4.
UPDATE main.diagrams SET name = $3, updated_at = $4, _version = coalesce(_version, 0) + 1,
  viewport_x = exact($5), viewport_y = exact($6), viewport_zoom = exact($7)
WHERE id = $2
