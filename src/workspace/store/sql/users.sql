-- Local only.
SELECT coalesce(id, ''), coalesce(email, '') FROM users ORDER BY email
