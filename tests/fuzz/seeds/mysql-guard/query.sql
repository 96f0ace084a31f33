WITH c (n) AS (SELECT f(@@global.`x`)) SELECT /*+ BKA(`c`) */ * FROM { OJ c JOIN d.t USE INDEX FOR ORDER BY (i) }, .v
