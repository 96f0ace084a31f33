-- The user's projects, newest first.
SELECT id, uid, name, {ms created_at} AS created
FROM projects WHERE user_id = $1 AND is_deleted = false
ORDER BY created DESC NULLS LAST, id DESC
