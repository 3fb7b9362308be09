"""The package as users get it, run outside the checkout. Its dependencies come from this environment."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.processes import ROOT, python

PIP = [sys.executable, "-m", "pip", "--disable-pip-version-check", "--quiet"]
OFFLINE = ["--no-index", "--no-deps", "--no-build-isolation"]
GIT = ["git", "-C", "source", "-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]


def run(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_the_installed_package_does_the_main_job(route, no_keys, monkeypatch, tmp_path):
    for name in ("hall_toolkit", "graphs"):
        shutil.copytree(ROOT / name, f"source/{name}", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, "source")
    if route == "wheel":
        run(*PIP, "wheel", *OFFLINE, "./source")
        [package] = Path().glob("*.whl")
    else:
        for step in (("init", "-q"), ("add", "."), ("commit", "-qm", "Add the package")):
            run(*GIT, *step)
        package = f"git+{(tmp_path / 'source').as_uri()}"
    run(*PIP, "install", *OFFLINE, "--target", "site", package)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))

    assert Path(python("import hall_toolkit; print(hall_toolkit.__file__)").strip()).is_relative_to(tmp_path / "site")
    assert (Path("site/hall_toolkit/py.typed").exists(), Path("site/graphs").exists()) == (True, False)
    assert "https://x.com/i/status/" in run("site/bin/hall-toolkit", "ask", "--demo", "アイランドの抽選人数は？")
    assert "# ホール日報" in run("site/bin/hall-toolkit", "report", "--demo")
