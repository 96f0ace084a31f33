-- Up to $5 revisions, newest first, after skipping $4.
SELECT id, version, change_type, {ms created_at} AS created
{@revisions-of} AND created_at IS NOT NULL
ORDER BY created DESC, id DESC LIMIT $5 OFFSET $4
