-- The demo's database: a neighbourhood library that lends tools. All of it is invented.
-- It has drifted from its ERD in one place, on purpose: loans.renewals is not in the diagram.
PRAGMA journal_mode = MEMORY;
PRAGMA synchronous = OFF;
BEGIN;

CREATE TABLE members (
  id INTEGER PRIMARY KEY,
  card VARCHAR(8) NOT NULL UNIQUE,
  street TEXT NOT NULL,
  joined_on DATE NOT NULL
);

CREATE TABLE tools (
  id INTEGER PRIMARY KEY,
  name VARCHAR(60) NOT NULL,
  shelf TEXT NOT NULL,
  deposit DECIMAL(6,2) NOT NULL
);

CREATE TABLE loans (
  id INTEGER PRIMARY KEY,
  tool_id INTEGER NOT NULL REFERENCES tools (id),
  member_id INTEGER NOT NULL REFERENCES members (id),
  lent_on DATE NOT NULL,
  returned_on DATE,
  renewals INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX loans_tool ON loans (tool_id);
CREATE INDEX loans_member ON loans (member_id);

INSERT INTO members (card, street, joined_on) VALUES
  ('M-001', 'Mill Lane', '2025-03-08'),
  ('M-002', 'Orchard Row', '2025-03-08'),
  ('M-003', 'Canal Walk', '2025-05-17'),
  ('M-004', 'Mill Lane', '2025-09-06'),
  ('M-005', 'Station Road', '2026-01-10'),
  ('M-006', 'Orchard Row', '2026-04-25');

INSERT INTO tools (name, shelf, deposit) VALUES
  ('Cordless drill', 'Workshop', 20),
  ('Extension ladder', 'Yard', 25),
  ('Hedge trimmer', 'Garden', 15),
  ('Pressure washer', 'Yard', 30),
  ('Sewing machine', 'Home', 22.5),
  ('Tile cutter', 'Workshop', 12.5),
  ('Apple press', 'Garden', 10),
  ('Wallpaper steamer', 'Home', 7.5);

INSERT INTO loans (tool_id, member_id, lent_on, returned_on, renewals) VALUES
  (1, 1, '2026-04-04', '2026-04-11', 0),
  (2, 2, '2026-04-04', '2026-04-18', 1),
  (8, 3, '2026-04-11', '2026-04-18', 0),
  (1, 4, '2026-04-18', '2026-04-25', 0),
  (4, 5, '2026-05-02', '2026-05-09', 0),
  (3, 2, '2026-05-09', '2026-05-16', 0),
  (1, 6, '2026-05-16', '2026-06-06', 2),
  (5, 3, '2026-05-23', '2026-06-06', 1),
  (4, 1, '2026-06-06', '2026-06-13', 0),
  (2, 4, '2026-06-13', '2026-06-20', 0),
  (1, 5, '2026-06-20', '2026-06-27', 0),
  (4, 6, '2026-07-04', '2026-07-11', 0),
  (6, 4, '2026-07-11', '2026-07-25', 1),
  (3, 1, '2026-07-18', '2026-07-25', 0),
  (4, 2, '2026-08-01', NULL, 1),
  (1, 3, '2026-08-08', NULL, 0);

COMMIT;
