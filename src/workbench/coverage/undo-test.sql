-- Undoes a test, which also resets pgTAP. A rollback alone would leave the rest to the next test.
ROLLBACK TO trestle_test;
RELEASE trestle_test;
DEALLOCATE ALL;
DISCARD SEQUENCES;
SELECT pg_advisory_unlock_all()
