sources += files(
  'compare.c',
  'form.c',
  'joins.c',
  'json.c',
  'mermaid.c',
  'model.c',
  'names.c',
  'page.c',
  'search.c',
  'text.c',
  'types.c',
)
