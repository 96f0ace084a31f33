-- The revision whose id is $4.
SELECT id, version, change_type, {ms created_at}, changes
{@revisions-of} AND id = $4
