"""What a user's type checker knows of this package."""

import subprocess
import sys
from pathlib import Path

from hall_toolkit import Settings
from hall_toolkit.runtime.settings import SettingsArguments
from tests.support.processes import ROOT

PROGRAM = """from hall_toolkit import Settings
Settings(extended=True, x_bearer_token="a", daily_budget_usd=2, halls_file="halls.toml", claim_check="mark")
Settings(extnded=True)
Settings(max_rounds=[3])
Settings(claim_check="fix")
"""
# Reading LangChain too would take minutes.
CONFIGURATION = f"""[mypy]
mypy_path = {ROOT}
follow_imports = skip
[mypy-hall_toolkit,hall_toolkit.runtime.settings,pydantic.*]
follow_imports = silent
"""


def test_every_setting_is_a_typed_argument():
    assert set(SettingsArguments.__annotations__) == {*Settings.model_fields, "gemini_api_key"}


def test_mypy_refuses_a_misspelt_or_mistyped_setting():
    Path("mine.py").write_text(PROGRAM)
    Path("mypy.ini").write_text(CONFIGURATION)
    found = subprocess.run(
        [sys.executable, "-m", "mypy", "mine.py"], capture_output=True, text=True, check=False
    ).stdout
    assert [line.split(":")[1] for line in found.splitlines() if ": error:" in line] == ["3", "4", "5"], found
