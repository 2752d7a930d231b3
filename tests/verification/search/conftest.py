import pytest
from regretproof.verification.commands import stress as stress_command


@pytest.fixture(autouse=True)
def default_effort_in_600_seconds(monkeypatch):
    """The time is for a loaded machine, and must not buy the search more effort than users get."""
    monkeypatch.setattr(stress_command, "SECONDS", 600)
