-- The quoted schema of the extension $1, which is also put at the end of search_path.
SELECT extnamespace::regnamespace,
       set_config('search_path',
                  concat_ws(', ', nullif(current_setting('search_path'), ''),
                            extnamespace::regnamespace),
                  false)
FROM pg_extension
WHERE extname = $1
