import pytest

from pd_arena.settings import variables


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch, model):
    """As a user's script is: with a database in its folder, and the scripted provider as the only one."""
    monkeypatch.chdir(tmp_path)
    for name in variables():
        monkeypatch.delenv(name, raising=False)
    for name, value in model.env.items():
        monkeypatch.setenv(name, value)
