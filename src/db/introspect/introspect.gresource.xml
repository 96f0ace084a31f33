<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/trestle/db/introspect">
    <file>mysql/checks.sql</file>
    <file>mysql/columns.sql</file>
    <file>mysql/indexes.sql</file>
    <file>mysql/keys.sql</file>
    <file>mysql/partitions.sql</file>
    <file>mysql/search.sql</file>
    <file>mysql/tables.sql</file>
    <file>postgresql/checks.sql</file>
    <file>postgresql/columns.sql</file>
    <file>postgresql/indexes.sql</file>
    <file>postgresql/keys.sql</file>
    <file>postgresql/links.sql</file>
    <file>postgresql/near.sql</file>
    <file>postgresql/search.sql</file>
    <file>postgresql/tables.sql</file>
    <file>sqlite/columns.sql</file>
    <file>sqlite/definitions.sql</file>
    <file>sqlite/estimates.sql</file>
    <file>sqlite/indexes.sql</file>
    <file>sqlite/keys.sql</file>
    <file>sqlite/tables.sql</file>
  </gresource>
</gresources>
