"""The presets are tried in the background, once for each installation."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
from gravity3d.ui.window import rehearsal

from gravity3d.io.presets import preset_names
from gravity3d.kernels import code_cache
from gravity3d.sweeps.execution import pools


@pytest.fixture
def mark(tmp_path, monkeypatch):
    monkeypatch.setattr(code_cache, "installation_mark", lambda *_: tmp_path / "done")
    return tmp_path / "done"


@pytest.fixture
def tried(monkeypatch):
    """The names that were given to a pool, which only notes them."""

    @contextmanager
    def pool(count):
        with ThreadPoolExecutor(count) as executor:
            yield executor, None

    names = []
    monkeypatch.setattr(pools, "local_pool", pool)
    monkeypatch.setattr(rehearsal, "rehearse", names.append)
    monkeypatch.setattr(pools, "NICENESS", 0)
    return names


def test_every_preset_is_tried_once_and_the_one_being_opened_leads(mark, tried, qtbot):
    for _ in range(2):
        with rehearsal.rehearsing("kozai"):
            qtbot.waitUntil(mark.exists)
    assert tried[0] == "kozai"
    assert sorted(tried) == sorted(preset_names())


def test_a_preset_that_fails_does_not_hold_up_the_rest(mark, caplog):
    caplog.set_level("INFO")
    rehearsal.rehearse_once(["no-such-preset", "figure-eight"], threading.Event())
    assert mark.exists()
    assert ["no-such-preset" in str(record.exc_info[1]) for record in caplog.records] == [True]


def test_closing_the_window_leaves_the_rest_for_the_next_start(mark):
    with rehearsal.rehearsing(None):
        pass
    assert not mark.exists()


def test_a_changed_source_calls_for_another_rehearsal(tmp_path):
    before = code_cache.installation_mark(tmp_path)
    assert code_cache.installation_mark(tmp_path) == before
    (tmp_path / "force.py").touch()
    assert code_cache.installation_mark(tmp_path) != before
