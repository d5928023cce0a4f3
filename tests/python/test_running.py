import multiprocessing
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import joblib
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy.sparse.linalg import LinearOperator

import cheeger


def test_ctrl_c_ends_a_call_that_holds_no_gil(cliques):
    """The search would take minutes. The thread that sends the signal needs the GIL for that."""
    points = np.random.default_rng(0).random((1_000_000, 8), np.float32)
    fractions = [0.0]
    timer = threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT])
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            timer.start()
            cheeger.nearest_neighbours(
                points, 1, search="exact", progress=lambda _, done: fractions.append(done)
            )
    finally:
        signal.signal(signal.SIGINT, previous)
    assert max(fractions) < 0.5
    assert cheeger.spectral_clustering(cliques).k == 4


def test_a_handler_that_does_not_raise_lets_the_call_finish(cliques):
    handled = threading.Event()

    def signal_and_wait(stage, fraction):
        if not handled.is_set():
            os.kill(os.getpid(), signal.SIGUSR1)
            assert handled.wait(60)

    previous = signal.signal(signal.SIGUSR1, lambda *_: handled.set())
    assert cheeger.spectral_clustering(cliques, progress=signal_and_wait).k == 4
    assert handled.is_set()
    signal.signal(signal.SIGUSR1, previous)


def test_progress_is_printed(blobs, capsys):
    cheeger.SpectralClustering(3, verbose=True).fit(blobs[0])
    assert "neighbours: 0%" in capsys.readouterr().err


def test_a_callback_s_exception_reaches_the_caller(cliques):
    def fail(*_):
        raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        cheeger.spectral_clustering(cliques, progress=fail)
    with pytest.raises(ZeroDivisionError):
        cheeger.smallest_eigenpairs(LinearOperator((99, 99), fail, dtype=float), 2)


def test_threads_share_a_graph(cliques, clique_labels):
    graph = cheeger.Graph(cliques)
    with ThreadPoolExecutor(4) as pool:
        for result in pool.map(cheeger.spectral_clustering, [graph] * 8):
            assert_array_equal(result.labels, clique_labels)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_processes_after_a_threaded_call(method):
    points = np.random.default_rng(0).random((20_000, 2))
    expected = cheeger.kmeans(points, 2, threads=2, starts=1)
    with multiprocessing.get_context(method).Pool(1) as pool:
        found = pool.apply_async(cheeger.kmeans, (points, 2), {"threads": 2, "starts": 1}).get(120)
        assert_array_equal(found.labels, expected.labels)
        with pytest.raises(cheeger.InputError, match="k"):
            pool.apply(cheeger.kmeans, (points, 0))


def test_joblib_with_mapped_memory(blobs):
    jobs = (joblib.delayed(cheeger.cluster_points)(blobs[0], k) for k in (2, 3))
    assert [result.k for result in joblib.Parallel(2, max_nbytes=1)(jobs)] == [2, 3]


def test_the_import_is_light():
    program = "import cheeger, sys; print({'sklearn', 'pandas', 'networkx'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"
