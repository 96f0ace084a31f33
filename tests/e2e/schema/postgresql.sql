CREATE SCHEMA sales;
CREATE TYPE mood AS ENUM ('ok', 'so|so', 'it''s \ bad');
CREATE DOMAIN price AS numeric(8, 2) CHECK (VALUE >= 0);
CREATE TABLE customer (
  id serial PRIMARY KEY,
  email varchar(80) NOT NULL UNIQUE,
  gone int,
  mood mood DEFAULT 'ok',
  moods mood[],
  tags text[] NOT NULL DEFAULT '{}',
  seen timestamptz(3) DEFAULT now(),
  domain text GENERATED ALWAYS AS (split_part(email, '@', 2)) STORED
);
ALTER TABLE customer DROP gone;
COMMENT ON TABLE customer IS E'People who buy\nfrom us';
COMMENT ON COLUMN customer.email IS 'Größe of the LOGIN name';
CREATE INDEX customer_lower ON customer (lower(email), seen DESC) INCLUDE (mood) WHERE mood = 'ok';
CREATE INDEX customer_tags ON customer USING gin (tags);
CREATE TABLE sales."order" (
  region char(2), number bigint GENERATED ALWAYS AS IDENTITY,
  customer_id int NOT NULL REFERENCES customer ON DELETE CASCADE,
  total price CHECK (total < 1000),
  PRIMARY KEY (number, region)
);
CREATE TABLE line (
  order_region char(2) NOT NULL, order_number bigint NOT NULL,
  FOREIGN KEY (order_number, order_region) REFERENCES sales."order" (number, region)
);
CREATE TABLE visit (day date NOT NULL, customer_id int) PARTITION BY RANGE (day);
CREATE TABLE visit_a PARTITION OF visit FOR VALUES FROM ('2020-01-01') TO ('2021-01-01');
CREATE TABLE visit_b PARTITION OF visit DEFAULT PARTITION BY HASH (customer_id);
CREATE TABLE visit_b0 PARTITION OF visit_b FOR VALUES WITH (MODULUS 1, REMAINDER 0);
CREATE INDEX visit_day ON visit (day);
CREATE INDEX ON visit_a (customer_id);
CREATE INDEX visit_a_twice ON visit_a (customer_id);
ALTER TABLE visit_a ADD FOREIGN KEY (customer_id) REFERENCES customer;
ALTER TABLE visit_b0 ADD FOREIGN KEY (customer_id) REFERENCES customer;
INSERT INTO visit VALUES ('2020-05-05', NULL), ('2022-05-05', NULL), ('2023-05-05', NULL);
CREATE VIEW buyer AS SELECT id, email FROM customer;
CREATE MATERIALIZED VIEW tally AS SELECT count(*) AS n FROM customer;
CREATE FOREIGN DATA WRAPPER nowhere;
CREATE SERVER far FOREIGN DATA WRAPPER nowhere;
CREATE FOREIGN TABLE remote (x int) SERVER far;
CREATE TABLE "Odd ""Name"".x" ("pk" int PRIMARY KEY, "2 wörds" text, "user" int REFERENCES "Odd ""Name"".x");
ANALYZE visit, tally;
