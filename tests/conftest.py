import os

import pytest
from hypothesis import settings

import throwbook

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=150)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _own_environment(tmp_path_factory):
    os.environ["THROWBOOK_CACHE"] = str(tmp_path_factory.mktemp("cache"))
    os.environ.pop("THROWBOOK_SCENE", None)


@pytest.fixture(autouse=True)
def _in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def classic(_own_environment):
    return throwbook.load()
