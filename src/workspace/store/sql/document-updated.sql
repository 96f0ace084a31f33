-- Whether a document is visible, and when it last changed.
SELECT {ms d.updated_at} {@named}
