-- 20,000 orders with the usual kinds of column, some of them null.
CREATE TABLE orders (
    id integer PRIMARY KEY,
    reference text NOT NULL,
    customer_id integer NOT NULL,
    status text NOT NULL,
    total numeric(10, 2) NOT NULL,
    paid boolean NOT NULL,
    note text,
    placed_at timestamptz NOT NULL
);
INSERT INTO orders
SELECT n, 'ORD-' || upper(left(md5(n::text), 8)), n * 7919 % 3000,
       (ARRAY['open', 'packed', 'shipped', 'returned'])[n % 4 + 1], n * 3571 % 90000 / 100.0, n % 3 > 0,
       CASE WHEN n % 4 > 0 THEN 'Leave at the side door of number ' || n % 200 END,
       timestamptz '2026-01-01' + n * interval '17 minutes 3 seconds'
FROM generate_series(1, 20000) n;
ANALYZE orders;
