-- Which table points at which, and nothing more. No parameters.
SELECT conrelid, confrelid FROM pg_constraint WHERE contype = 'f' AND conparentid = 0
