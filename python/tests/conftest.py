import pytest


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    """Every test runs where there is no package.json, and no earlier counterexample or baseline."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("RATECHECK_UPDATE", raising=False)
