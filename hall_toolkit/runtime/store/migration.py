"""Brings a store up to this release's format, and refuses a newer one."""

from hall_toolkit.runtime.store import schema
from hall_toolkit.runtime.store.drivers import Driver, Row, StoreError


def read_version(driver: Driver) -> int:
    rows = driver.execute("SELECT version FROM hall_format", {})
    version = rows[0][0] if rows else None
    if not isinstance(version, int):
        raise StoreError(f"{driver.location} の形式の版を読めません")
    if version > len(schema.MIGRATIONS):
        raise StoreError(f"新しい形式（版 {version}）で保存されています。hall-toolkit を更新してください")
    return version


def migrate(driver: Driver) -> None:
    """All steps are one transaction. If it fails, closing the driver undoes it."""

    def run(sql: str, **values: object) -> list[Row]:
        return driver.execute(sql, values)

    version = read_version(driver) if run(driver.find_format_table) else 0
    for sql in driver.tuning:  # only now, so that a newer release's store is left untouched
        run(sql)
    if version == len(schema.MIGRATIONS):
        return
    for sql in (*(driver.before_upgrade if version else ()), *driver.begin_migration):
        run(sql)
    if not run(driver.find_format_table):  # asked again, now that other processes are held off
        run("CREATE TABLE hall_format (version INTEGER NOT NULL)")
        run("INSERT INTO hall_format VALUES (0)")
    for step in schema.MIGRATIONS[read_version(driver) :]:
        for sql in step:
            run(sql)
    run("UPDATE hall_format SET version = :version", version=len(schema.MIGRATIONS))
    run("COMMIT")
