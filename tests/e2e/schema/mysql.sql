CREATE TABLE customer (
  id int unsigned AUTO_INCREMENT PRIMARY KEY,
  email varchar(80) NOT NULL UNIQUE COMMENT 'Größe of the LOGIN name',
  mood enum('ok', 'so|so', 'it''s \\ bad') DEFAULT 'ok',
  active bool NOT NULL DEFAULT 1,
  note varchar(20) DEFAULT 'NULL',
  extra json,
  seen timestamp NULL DEFAULT CURRENT_TIMESTAMP ON UPDATE CURRENT_TIMESTAMP,
  domain varchar(80) AS (substring_index(email, '@', 2)) STORED,
  INDEX customer_start (email(5), seen DESC),
  FULLTEXT customer_words (note)
) COMMENT 'People who buy\nfrom us';
CREATE TABLE `order` (
  region char(2), number bigint,
  customer_id int unsigned NOT NULL,
  total decimal(8, 2), CONSTRAINT small CHECK (total < 1000),
  PRIMARY KEY (number, region),
  CONSTRAINT placed_by FOREIGN KEY (customer_id) REFERENCES customer (id) ON DELETE CASCADE
);
CREATE TABLE line (
  order_region char(2) NOT NULL, order_number bigint NOT NULL,
  CONSTRAINT part_of FOREIGN KEY (order_number, order_region) REFERENCES `order` (number, region)
);
CREATE TABLE visit (day int NOT NULL) PARTITION BY HASH (day) PARTITIONS 2;
CREATE VIEW buyer AS SELECT id, email FROM customer;
CREATE TABLE `Odd "Name".x` (
  pk int PRIMARY KEY, `2 wörds` text, `key` int,
  CONSTRAINT own FOREIGN KEY (`key`) REFERENCES `Odd "Name".x` (pk)
);
