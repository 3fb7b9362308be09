"""PostgreSQL and Chromium, started by the tests themselves."""

import os
import shutil
import socket
import subprocess
import tempfile
import uuid
from pathlib import Path

import psycopg

IS_ROOT = hasattr(os, "geteuid") and os.geteuid() == 0


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Postgres:
    """A throwaway server on loopback."""

    @staticmethod
    def find_programs():
        found = shutil.which("pg_ctl") or max(Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"), default=None)
        return found and Path(found).resolve().parent

    def __init__(self, programs):
        self._programs = programs
        self._folder = tempfile.TemporaryDirectory(prefix="hall-pg-")
        self._port = free_port()

    def __enter__(self):
        if IS_ROOT:
            shutil.chown(self._folder.name, "postgres")
        self._run("initdb", "--no-sync", "--auth=trust", "--username=hall", "--encoding=UTF8", "--locale=C")
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        self._folder.cleanup()

    def start(self):
        options = f"-h 127.0.0.1 -p {self._port} -c unix_socket_directories='' -c fsync=off -c max_connections=300"
        self._run("pg_ctl", "start", "--wait", "--log=log", "-o", options)

    def stop(self):
        self._run("pg_ctl", "stop", "--wait", "--mode=fast")

    def new_database(self):
        name = f"test_{uuid.uuid4().hex}"
        with psycopg.connect(self._url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self._url(name)

    def _url(self, database):
        return f"postgresql://hall:db-password-h3Kd9s@127.0.0.1:{self._port}/{database}"

    def _run(self, program, *arguments):
        command = [self._programs / program, "-D", "data", *arguments]
        user = "postgres" if IS_ROOT else None  # it refuses to run as root
        subprocess.run(command, cwd=self._folder.name, user=user, check=True, stdout=subprocess.DEVNULL)


def find_chromium():
    return next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)


def browse(chromium, url, *arguments):
    """What Chromium prints. It can resolve no name, so a page cannot reach beyond loopback."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        flags = [
            *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync", "--no-proxy-server"),
            *("--disable-background-networking", "--disable-component-update", f"--user-data-dir={profile}"),
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
            *(["--no-sandbox"] if IS_ROOT else []),
        ]
        command = [chromium, *flags, *arguments, url]
        return subprocess.run(command, capture_output=True, check=True, timeout=120, encoding="utf-8").stdout
