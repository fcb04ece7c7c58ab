CREATE TABLE sandbox_journals (
	id       TEXT   NOT NULL,
	seq      BIGINT NOT NULL,
	entry    BYTEA  NOT NULL,
	checksum BIGINT NOT NULL,
	PRIMARY KEY (id, seq)
);
INSERT INTO sandbox_journals (id, seq, entry, checksum) VALUES
	('order/é', 2, x'00ff', 1826356594),
	('order/é', 0, x'313233343536373839', 3421780262),
	('other', 0, x'61', 3904355907),
	('order/é', 1, x'', 0);
