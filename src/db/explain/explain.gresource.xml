<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/trestle/db/explain">
    <file>sql/mysql-server.sql</file>
    <file>sql/mysql-size.sql</file>
    <file>sql/mysql-view.sql</file>
    <file>sql/postgresql-size.sql</file>
    <file>sql/sqlite-tables.sql</file>
  </gresource>
</gresources>
