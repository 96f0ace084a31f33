<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/trestle/workspace">
    <file>store/sql/add-revision.sql</file>
    <file>store/sql/catalogs.sql</file>
    <file>store/sql/count.sql</file>
    <file>store/sql/document-updated.sql</file>
    <file>store/sql/document.sql</file>
    <file>store/sql/erd-columns.sql</file>
    <file>store/sql/erd-constraints.sql</file>
    <file>store/sql/erd-entities.sql</file>
    <file>store/sql/erd-entity-ids.sql</file>
    <file>store/sql/erd-foreign-ids.sql</file>
    <file>store/sql/erd-indexes.sql</file>
    <file>store/sql/erd-relationships.sql</file>
    <file>store/sql/list.sql</file>
    <file>store/sql/named.sql</file>
    <file>store/sql/projects.sql</file>
    <file>store/sql/prune-revisions.sql</file>
    <file>store/sql/revision.sql</file>
    <file>store/sql/revisions-of.sql</file>
    <file>store/sql/revisions.sql</file>
    <file>store/sql/save-document.sql</file>
    <file>store/sql/save-erd-dbml.sql</file>
    <file>store/sql/save-erd.sql</file>
    <file>store/sql/search-documents.sql</file>
    <file>store/sql/search-erds.sql</file>
    <file>store/sql/users.sql</file>
    <file>store/sql/visible.sql</file>
    <file>store/sql/web-check.sql</file>
  </gresource>
  <gresource prefix="/trestle">
    <file>demo/library.sql</file>
    <file>demo/workspace.sql</file>
  </gresource>
</gresources>
