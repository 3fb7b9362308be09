"""The store's tables, in SQL that SQLite and PostgreSQL both accept, and the way up to them from an older format.

A released step of MIGRATIONS never changes. To change the format, append a step.
"""

from hall_toolkit.core.errors import StoreError
from hall_toolkit.runtime.store.drivers import Driver, Row

# Times are Unix seconds, money is millionths of a dollar, and documents are JSON text.
MIGRATIONS: tuple[tuple[str, ...], ...] = (
    (
        "CREATE TABLE hall_cooldowns (scope TEXT PRIMARY KEY, cause TEXT NOT NULL,"
        " expires_at DOUBLE PRECISION NOT NULL)",
        "CREATE TABLE hall_spending (day TEXT PRIMARY KEY, micros BIGINT NOT NULL)",
        "CREATE TABLE hall_memos (digest TEXT PRIMARY KEY, document TEXT NOT NULL,"
        " stored_at DOUBLE PRECISION NOT NULL, expires_at DOUBLE PRECISION NOT NULL)",
        "CREATE INDEX hall_memos_expiry ON hall_memos (expires_at)",
        "CREATE TABLE hall_jobs (id TEXT PRIMARY KEY, key_digest TEXT NOT NULL, attempt INTEGER NOT NULL,"
        " arguments TEXT NOT NULL, status TEXT NOT NULL, outcome TEXT, created_at DOUBLE PRECISION NOT NULL,"
        " expires_at DOUBLE PRECISION NOT NULL, UNIQUE (key_digest, attempt))",
        "CREATE INDEX hall_jobs_expiry ON hall_jobs (expires_at)",
        "CREATE TABLE hall_job_calls (job_id TEXT NOT NULL, name TEXT NOT NULL, outcome TEXT,"
        " expires_at DOUBLE PRECISION NOT NULL, PRIMARY KEY (job_id, name))",
        "CREATE INDEX hall_job_calls_expiry ON hall_job_calls (expires_at)",
        "CREATE TABLE hall_links (digest TEXT PRIMARY KEY, job_id TEXT NOT NULL, kind TEXT NOT NULL,"
        " expires_at DOUBLE PRECISION NOT NULL)",
        "CREATE INDEX hall_links_expiry ON hall_links (expires_at)",
    ),
    (
        "ALTER TABLE hall_spending RENAME COLUMN micros TO x",  # format 1 had one total, for X and Grok together
        "ALTER TABLE hall_spending ADD grok BIGINT NOT NULL DEFAULT 0",
        "ALTER TABLE hall_spending ADD gemini BIGINT NOT NULL DEFAULT 0",
        "CREATE TABLE hall_draws (origin TEXT NOT NULL, day TEXT NOT NULL, hall TEXT NOT NULL,"
        " progress INTEGER NOT NULL, document TEXT NOT NULL, PRIMARY KEY (origin, day, hall))",
    ),
    (
        "CREATE TABLE hall_named_draws (name TEXT NOT NULL, hall TEXT NOT NULL, origin TEXT NOT NULL,"
        " day TEXT NOT NULL, document TEXT NOT NULL, PRIMARY KEY (name, hall, origin, day))",
        # A slug's name is not in the store, so it is filled in when the rows are first read.
        "INSERT INTO hall_named_draws SELECT '', hall, origin, day,"
        """ '{"format_2":' || replace(document, ' ', '') || ',"is_finished":'"""
        " || CASE progress WHEN 2147483647 THEN '1}' ELSE '0}' END FROM hall_draws",
        "DROP TABLE hall_draws",
        "ALTER TABLE hall_named_draws RENAME TO hall_draws",
        "CREATE TABLE hall_recorded (name TEXT NOT NULL, hall TEXT NOT NULL, day TEXT NOT NULL,"
        " people INTEGER NOT NULL, qualifier TEXT NOT NULL, note TEXT, PRIMARY KEY (name, hall, day))",
        "CREATE TABLE hall_forgotten (digest TEXT PRIMARY KEY)",
        "CREATE TABLE hall_facts (origin TEXT NOT NULL, hall TEXT NOT NULL, day TEXT NOT NULL, post_id TEXT NOT NULL,"
        " digest TEXT NOT NULL, document TEXT NOT NULL, reopen_at DOUBLE PRECISION,"
        " PRIMARY KEY (origin, hall, day, post_id, digest))",
        "CREATE INDEX hall_facts_post ON hall_facts (post_id)",
        "CREATE TABLE hall_fact_progress (digest TEXT PRIMARY KEY, document TEXT NOT NULL,"
        " expires_at DOUBLE PRECISION NOT NULL)",
        "CREATE INDEX hall_fact_progress_expiry ON hall_fact_progress (expires_at)",
        "CREATE TABLE hall_collected (origin TEXT PRIMARY KEY, collected_at DOUBLE PRECISION NOT NULL)",
    ),
)
FORMAT_VERSION = len(MIGRATIONS)
EXPIRING_TABLES = ("hall_cooldowns", "hall_memos", "hall_jobs", "hall_job_calls", "hall_links", "hall_fact_progress")


def read_version(driver: Driver) -> int:
    rows = driver.execute("SELECT version FROM hall_format", {})
    version = rows[0][0] if rows else None
    if not isinstance(version, int):
        raise StoreError(f"{driver.location} の形式の版を読めません")
    if version > len(MIGRATIONS):
        raise StoreError(f"新しい形式（版 {version}）で保存されています。hall-toolkit を更新してください")
    return version


def migrate(driver: Driver) -> None:
    """All steps are one transaction. If it fails, closing the driver undoes it."""

    def run(sql: str, **values: object) -> list[Row]:
        return driver.execute(sql, values)

    version = read_version(driver) if run(driver.find_format_table) else 0
    for sql in driver.tuning:  # only now, so that a newer release's store is left untouched
        run(sql)
    if version == len(MIGRATIONS):
        return
    for sql in (*(driver.before_upgrade if version else ()), *driver.begin_migration):
        run(sql)
    if not run(driver.find_format_table):  # asked again, now that other processes are held off
        run("CREATE TABLE hall_format (version INTEGER NOT NULL)")
        run("INSERT INTO hall_format VALUES (0)")
    for step in MIGRATIONS[read_version(driver) :]:
        for sql in step:
            run(sql)
    run("UPDATE hall_format SET version = :version", version=len(MIGRATIONS))
    run("COMMIT")
