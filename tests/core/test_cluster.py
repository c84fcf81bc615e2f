import operator
import os
import sys
import threading
import time
from pathlib import Path

import dask.config
import pytest
from distributed import Client, LocalCluster

from parelab.core.errors import InputError
from parelab.core.runtime import cluster as clusters
from parelab.core.runtime.cluster import connected
from parelab.core.runtime.parallel import cores

LOCAL = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "worker_dashboard_address": "127.0.0.1:0"}


@pytest.fixture(scope="module")
def local():
    """One worker in a process of its own, which is replaced when it dies."""
    impatient = dask.config.set({"distributed.comm.timeouts.connect": "3s"})  # With a dead worker, it would wait 30.
    with impatient, LocalCluster(n_workers=1, threads_per_worker=1, **LOCAL) as cluster:
        yield cluster


def on_workers(local, statement):
    with Client(local, set_as_default=False) as client:
        client.run(exec, statement, {})


def test_results_come_in_order_with_arguments_untouched_and_one_core_each(local):
    with connected(local.scheduler_address) as cluster:
        assert cluster.map(operator.add, [(len, "ab"), (1,)], (2,)) == [(len, "ab", 2), (1, 2)]
        assert list(cluster.as_finished(cores, [()])) == [(0, 1)]
        assert cluster.map(abs, []) == []


def test_a_tasks_own_error_reaches_the_caller(local):
    with connected(local.scheduler_address) as cluster, pytest.raises(ZeroDivisionError):
        cluster.map(operator.truediv, [1], 0)


def test_shared_data_outlives_the_only_worker(local, tmp_path):
    def dies_once(item, marker, offset):
        if item == 2 and not Path(marker).exists():
            Path(marker).touch()
            os._exit(1)
        return item + offset

    with connected(local.scheduler_address) as cluster:
        assert cluster.map(dies_once, range(4), str(tmp_path / "died"), 10) == [10, 11, 12, 13]
    assert (tmp_path / "died").exists()


def test_another_version_is_refused_even_on_a_worker_that_joins_late(local):
    version = sys.modules["parelab"].__version__
    try:
        with connected(local.scheduler_address) as cluster:
            on_workers(local, "import parelab; parelab.__version__ = '0.0.1'")
            with pytest.raises(InputError, match=r"A worker has PareLab 0\.0\.1"):
                cluster.map(abs, [1])
        with pytest.raises(InputError, match=r"worker at .* has PareLab 0\.0\.1"), connected(local.scheduler_address):
            pass
    finally:
        on_workers(local, f"import parelab; parelab.__version__ = {version!r}")


def test_a_worker_without_parelab_is_named(local):
    on_workers(local, "import sys, parelab; sys.modules['hidden'] = parelab; sys.modules['parelab'] = None")
    try:
        with pytest.raises(InputError, match=r"worker at .* cannot import"), connected(local.scheduler_address):
            pass
    finally:
        on_workers(local, "import sys; sys.modules['parelab'] = sys.modules.pop('hidden')")


def test_losing_the_only_worker_for_good_is_a_plain_error(monkeypatch):
    monkeypatch.setattr(clusters, "WORKERLESS_SECONDS", 0.2)
    with (
        LocalCluster(n_workers=1, threads_per_worker=1, **LOCAL) as local,
        pytest.raises(InputError, match="no worker"),
        connected(local.scheduler_address) as cluster,
    ):
        for _ in cluster.as_finished(time.sleep, [(0.3,)] * 20):
            local.scale(0)


def test_losing_the_scheduler_is_a_plain_error(monkeypatch):
    monkeypatch.setattr(clusters, "CONNECT_SECONDS", 2)
    with LocalCluster(n_workers=0, **LOCAL) as empty:
        closing = threading.Timer(0.3, empty.close)
        with pytest.raises(InputError, match="was lost"), connected(empty.scheduler_address) as cluster:
            closing.start()
            cluster.map(time.sleep, [1])
        closing.join()
