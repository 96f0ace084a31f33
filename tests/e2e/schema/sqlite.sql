CREATE TABLE customer (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  email VARCHAR(80) NOT NULL UNIQUE, -- a comment, with (brackets
  mood TEXT DEFAULT 'ok' CONSTRAINT known CHECK (mood IN ('ok', ') /* bad')),
  login_name,
  [domain] TEXT GENERATED ALWAYS AS (substr(email, /* why */ 2)) STORED
);
CREATE INDEX customer_lower ON Customer (lower(email), "MOOD" ASC, id DESC) WHERE mood = 'ok';
CREATE TABLE "order" (
  region CHAR(2), number BIGINT,
  customer_id INT NOT NULL REFERENCES CUSTOMER ON DELETE CASCADE,
  total DECIMAL(8,2), CHECK (total < 1000),
  PRIMARY KEY (number, region)
) WITHOUT ROWID;
CREATE TABLE line (
  order_region CHAR(2) NOT NULL, order_number BIGINT NOT NULL,
  FOREIGN KEY (order_number, order_region) REFERENCES "order"
);
CREATE VIEW buyer AS SELECT id, email FROM customer;
CREATE VIEW stale AS SELECT * FROM dropped;
CREATE VIRTUAL TABLE words USING fts5(body);
CREATE TABLE "Odd ""Name"".x" (pk INT PRIMARY KEY, "2 wörds" TEXT, "index" INT REFERENCES "Odd ""Name"".x" (PK));
INSERT INTO customer (email) VALUES ('a@b'), ('c@d');
ANALYZE customer;
