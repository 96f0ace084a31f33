<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/trestle/doctor">
    <file>sql/reader-mysql.sql</file>
    <file>sql/reader-postgresql.sql</file>
  </gresource>
</gresources>
