COPY (
    SELECT v.id, count(*) FROM users() u, vips() v
    WHERE u.age < 28 AND abs(u.balance - v.balance) < 100.005 GROUP BY v.id
) TO '$out/result' (FORMAT csv, DELIMITER '\t', HEADER false, QUOTE '');
