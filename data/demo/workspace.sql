-- The demo's workspace, about the tool library in library.sql. All of it is invented.
-- It has only those of the app's tables and columns that Trestle uses.
PRAGMA journal_mode = MEMORY;
PRAGMA synchronous = OFF;
BEGIN;

CREATE TABLE users (id TEXT PRIMARY KEY, email TEXT);
CREATE TABLE projects (
  id INTEGER PRIMARY KEY, uid TEXT, name TEXT,
  user_id TEXT DEFAULT 'demo', is_deleted BOOLEAN DEFAULT false, created_at DATETIME
);
CREATE TABLE notes (
  id INTEGER PRIMARY KEY, uid TEXT, title TEXT, content TEXT,
  user_id TEXT DEFAULT 'demo', project_id INTEGER DEFAULT 1, is_deleted BOOLEAN DEFAULT false,
  created_at DATETIME DEFAULT '2026-03-02 09:00:00', updated_at DATETIME, _version INTEGER,
  is_public BOOLEAN, expiry_date DATETIME, published_at DATETIME
);
CREATE TABLE flowcharts (
  id INTEGER PRIMARY KEY, uid TEXT, title TEXT, data TEXT,
  user_id TEXT DEFAULT 'demo', project_id INTEGER DEFAULT 1, is_deleted BOOLEAN DEFAULT false,
  created_at DATETIME DEFAULT '2026-03-02 09:00:00', updated_at DATETIME, _version INTEGER,
  is_public BOOLEAN, expiry_date DATETIME, published_at DATETIME
);
CREATE TABLE diagrams (
  id INTEGER PRIMARY KEY, uid TEXT, name TEXT, source_type TEXT DEFAULT 'blank', dbml_source TEXT,
  viewport_x REAL, viewport_y REAL, viewport_zoom REAL,
  user_id TEXT DEFAULT 'demo', project_id INTEGER DEFAULT 1, is_deleted BOOLEAN DEFAULT false,
  created_at DATETIME DEFAULT '2026-03-02 09:00:00', updated_at DATETIME, _version INTEGER,
  is_public BOOLEAN, expiry_date DATETIME, published_at DATETIME
);
CREATE TABLE entities (
  id TEXT PRIMARY KEY, diagram_id INTEGER DEFAULT 1, name TEXT, x REAL, y REAL, color TEXT,
  comment TEXT, created_at DATETIME
);
CREATE TABLE columns (
  id TEXT PRIMARY KEY, entity_id TEXT, name TEXT, type TEXT, is_pk BOOLEAN, is_nullable BOOLEAN,
  is_unique BOOLEAN, default_value TEXT, enum_values TEXT, comment TEXT, max_length INTEGER,
  numeric_precision INTEGER, numeric_scale INTEGER, sort_order INTEGER, created_at DATETIME
);
CREATE TABLE relationships (
  id TEXT PRIMARY KEY, diagram_id INTEGER DEFAULT 1, source_entity_id TEXT, target_entity_id TEXT,
  source_column_id TEXT, target_column_id TEXT, source_handle TEXT, target_handle TEXT, type TEXT,
  label TEXT, on_delete TEXT, on_update TEXT, constraint_name TEXT, created_at DATETIME
);
CREATE TABLE table_constraints (
  id TEXT PRIMARY KEY, entity_id TEXT, kind TEXT, name TEXT, column_ids TEXT, expression TEXT,
  created_at DATETIME
);
CREATE TABLE table_indexes (
  id TEXT PRIMARY KEY, entity_id TEXT, name TEXT, column_ids TEXT, is_unique BOOLEAN,
  algorithm TEXT, created_at DATETIME
);
CREATE TABLE entity_changes (
  id INTEGER PRIMARY KEY AUTOINCREMENT, entity_type TEXT, entity_id TEXT, version INTEGER,
  user_id TEXT DEFAULT 'demo', changes TEXT, change_type TEXT DEFAULT 'update', created_at DATETIME
);
CREATE TABLE db_accounts (id INTEGER PRIMARY KEY, user_id TEXT, name TEXT, type TEXT, environment TEXT);
CREATE TABLE db_catalogs (id INTEGER PRIMARY KEY, account_id INTEGER, database_name TEXT);

INSERT INTO users VALUES ('demo', 'admin@local.dev');
INSERT INTO projects (id, uid, name, created_at) VALUES
  (1, 'de300000-0000-4000-8000-000000000001', 'Tool library', '2026-03-02 09:00:00');
INSERT INTO db_accounts VALUES (1, 'demo', 'Tool library', 'sqlite', 'local');
INSERT INTO db_catalogs VALUES (1, 1, 'library.db');

INSERT INTO notes (id, uid, title, updated_at, _version, content) VALUES
  (1, 'de300000-0000-4000-8000-000000000002', 'Lending rules', '2026-04-01 18:30:00', 2,
   '<h1>Lending rules</h1><p>A loan runs from one Saturday to the next.</p>' ||
   '<p>A member may renew a loan twice, if nobody is waiting for the tool.</p>' ||
   '<p>The deposit is paid back when the tool comes back clean.</p>'),
  (2, 'de300000-0000-4000-8000-000000000003', 'Wish list', '2026-07-12 11:05:00', 1,
   '<p>A second pressure washer: ours is out most weekends.</p>' ||
   '<p>A carpet cleaner, and spare blades for the tile cutter.</p>');

INSERT INTO flowcharts (id, uid, title, updated_at, _version, data) VALUES
  (1, 'de300000-0000-4000-8000-000000000004', 'Taking a tool back', '2026-03-21 10:00:00', 1,
   '{"nodes":[' ||
   '{"id":"1","type":"custom","position":{"x":200,"y":0},"data":{"label":"Tool comes back","shape":"oval"}},' ||
   '{"id":"2","type":"custom","position":{"x":200,"y":150},"data":{"label":"Clean and working?","shape":"diamond"}},' ||
   '{"id":"3","type":"custom","position":{"x":50,"y":300},"data":{"label":"Pay the deposit back","shape":"rectangle"}},' ||
   '{"id":"4","type":"custom","position":{"x":350,"y":300},"data":{"label":"Put it on the repair bench","shape":"rectangle"}}' ||
   '],"edges":[' ||
   '{"id":"a","source":"1","target":"2"},' ||
   '{"id":"b","source":"2","target":"3","label":"Yes"},' ||
   '{"id":"c","source":"2","target":"4","label":"No"}]}');

INSERT INTO diagrams (id, uid, name, updated_at, _version) VALUES
  (1, 'de300000-0000-4000-8000-000000000005', 'Library database', '2026-03-14 16:20:00', 2);
INSERT INTO entities (id, name, x, y, comment) VALUES
  ('members', 'members', 40, 40, NULL),
  ('loans', 'loans', 380, 40, 'A tool is out while returned_on is empty'),
  ('tools', 'tools', 720, 40, NULL);
INSERT INTO columns (id, entity_id, sort_order, name, type, is_pk, is_nullable, is_unique,
                     max_length, numeric_precision, numeric_scale) VALUES
  ('members.id', 'members', 0, 'id', 'INT', true, false, false, NULL, NULL, NULL),
  ('members.card', 'members', 1, 'card', 'VARCHAR', false, false, true, 8, NULL, NULL),
  ('members.street', 'members', 2, 'street', 'TEXT', false, false, false, NULL, NULL, NULL),
  ('members.joined_on', 'members', 3, 'joined_on', 'DATE', false, false, false, NULL, NULL, NULL),
  ('tools.id', 'tools', 0, 'id', 'INT', true, false, false, NULL, NULL, NULL),
  ('tools.name', 'tools', 1, 'name', 'VARCHAR', false, false, false, 60, NULL, NULL),
  ('tools.shelf', 'tools', 2, 'shelf', 'TEXT', false, false, false, NULL, NULL, NULL),
  ('tools.deposit', 'tools', 3, 'deposit', 'DECIMAL', false, false, false, NULL, 6, 2),
  ('loans.id', 'loans', 0, 'id', 'INT', true, false, false, NULL, NULL, NULL),
  ('loans.tool_id', 'loans', 1, 'tool_id', 'INT', false, false, false, NULL, NULL, NULL),
  ('loans.member_id', 'loans', 2, 'member_id', 'INT', false, false, false, NULL, NULL, NULL),
  ('loans.lent_on', 'loans', 3, 'lent_on', 'DATE', false, false, false, NULL, NULL, NULL),
  ('loans.returned_on', 'loans', 4, 'returned_on', 'DATE', false, true, false, NULL, NULL, NULL);
INSERT INTO relationships (id, source_entity_id, source_column_id, target_entity_id, target_column_id) VALUES
  ('loan-tool', 'loans', 'loans.tool_id', 'tools', 'tools.id'),
  ('loan-member', 'loans', 'loans.member_id', 'members', 'members.id');
INSERT INTO table_indexes (id, entity_id, name, column_ids) VALUES
  ('index:loans:tool', 'loans', 'loans_tool', '["loans.tool_id"]'),
  ('index:loans:member', 'loans', 'loans_member', '["loans.member_id"]');

INSERT INTO entity_changes (entity_type, entity_id, version, created_at, changes) VALUES
  ('notes', '1', 1, '2026-03-02 09:40:00',
   '{"schema_version":1,"source":"autosave","snapshot":{"title":"Lending rules","project_id":1,"content":' ||
   '"<h1>Lending rules</h1><p>A loan runs from one Saturday to the next.</p><p>Loans cannot be renewed.</p>' ||
   '<p>The deposit is paid back when the tool comes back clean.</p>"}}'),
  ('diagrams', '1', 1, '2026-03-02 10:15:00',
   '{"schema_version":1,"source":"manual","snapshot":{"name":"Library database","relationships":[],"entities":[' ||
   '{"id":"tools","name":"tools","x":720,"y":40,"columns":[' ||
   '{"id":"tools.id","name":"id","type":"INT","is_pk":true,"is_nullable":false},' ||
   '{"id":"tools.name","name":"name","type":"VARCHAR","max_length":60,"is_nullable":false,"sort_order":1},' ||
   '{"id":"tools.borrower","name":"borrower","type":"TEXT","sort_order":2}]}]}}');

COMMIT;
