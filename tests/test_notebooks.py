import nbformat
import pytest
from nbclient import NotebookClient

from tests.support.processes import ROOT
from tests.support.tools import leaks_a_key

NOTEBOOKS = sorted((ROOT / "notebooks").glob("*.ipynb"))


@pytest.mark.parametrize("has_keys", [False, True], ids=["demo", "keys"])
@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_runs_on_the_demo_or_with_keys(path, has_keys, request, upstream):
    if not has_keys:
        request.getfixturevalue("no_keys")
    notebook = nbformat.read(path, 4)
    assert not any(cell.get("outputs") for cell in notebook.cells), "saved outputs could hold real posts"
    NotebookClient(notebook, timeout=180).execute()
    outputs = str([cell.get("outputs") for cell in notebook.cells])
    assert ("Live: real posts" in outputs, bool(upstream.requests)) == (has_keys, has_keys)
    assert "https://x.com/demo_" in outputs or "https://x.com/i/status/" in outputs
    assert not leaks_a_key(outputs)
