-- One document: the cells of TrDocumentCell, in content/document.h.
SELECT d.id, d.uid, d.{title}, d.project_id, {ms d.updated_at}, {detail}, d._version,
  {ms d.created_at}, d.is_public, {ms d.expiry_date}, {ms d.published_at}, {content}
{@named}
