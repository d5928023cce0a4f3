"""Our solver and its peers, each run in a process of its own that can be stopped."""

import ctypes
import multiprocessing
import os
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from multiprocessing.connection import Connection
from pathlib import Path

import numpy as np
import scipy.sparse as sp
import scipy.sparse.linalg as spla
from problems import Array, Problem, Sparse

HERE = Path(__file__).resolve().parent
KINDS = ["normalized", "combinatorial", "matrix", "rough"]
ENGINES = ["automatic", "dense", "chebyshev", "multilevel", "shift_invert", "preconditioned"]
TOLERANCE = 1e-6
# On one thread, CPU time holds up on a busy machine too.
ONE_THREAD = os.environ.get("OMP_NUM_THREADS") == "1"
clock = time.process_time if ONE_THREAD else time.perf_counter


@dataclass
class Answer:
    values: Array
    errors: Array = field(default_factory=lambda: np.zeros(0))
    converged: bool = True
    how: str = ""
    seconds: float = 0


Solver = Callable[[Problem], Answer]


class Arrays(ctypes.Structure):
    _fields_ = [("rows", ctypes.c_int)] + [
        (x, ctypes.c_void_p) for x in ("starts", "columns", "values")
    ]


def arrays(matrix: Sparse | None) -> object:
    if matrix is None:
        return None
    matrix.sort_indices()
    parts = (matrix.indptr, matrix.indices, matrix.data)
    return ctypes.byref(Arrays(matrix.shape[0], *(part.ctypes.data for part in parts)))


@cache
def library(name: str) -> ctypes.CDLL:
    """Compiles NAME.cpp, unless the folder in CHEEGER_LIBRARIES holds NAME.so."""
    flags = "-O2" if name == "ours" else "-O3 -march=native -fopenmp"
    eigen = subprocess.check_output(["pkg-config", "--cflags", "eigen3"], text=True)
    flags += f" -std=c++20 -DNDEBUG -pthread -w -shared -fPIC {eigen}"
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(os.environ.get("CHEEGER_LIBRARIES", scratch)) / f"{name}.so"
        if not path.exists():
            includes = [f"-I{HERE.parents[2] / folder}" for folder in ("include", "tests")]
            subprocess.run(
                ["g++", *flags.split(), *includes, HERE / f"{name}.cpp", "-o", path], check=True
            )
        return ctypes.CDLL(path)


def ours(
    problem: Problem,
    engine: str = "automatic",
    tolerance: float = TOLERANCE,
    regularization: float = 0,
) -> Answer:
    values, errors = np.full((2, problem.k), np.nan)
    status = np.zeros(3, np.intc)
    library("ours").solve_ours(
        KINDS.index(problem.kind),
        arrays(problem.matrix),
        arrays(problem.mass),
        problem.k,
        ctypes.c_double(tolerance),
        ENGINES.index(engine),
        ctypes.c_double(regularization),
        values.ctypes,
        errors.ctypes,
        status.ctypes,
    )
    return Answer(values, errors, bool(status[0]), f"{ENGINES[status[2]]} {status[1]}")


def shift_for(problem: Problem) -> float:
    """Just below zero, as a user would choose it."""
    mass = 1 if problem.mass is None else problem.mass.diagonal()
    return -1e-8 * float(np.median(problem.matrix.diagonal() / mass))


def scipy_lanczos(problem: Problem) -> Answer:
    values = spla.eigsh(problem.matrix, problem.k, problem.mass, which="SA", tol=TOLERANCE)[0]
    return Answer(np.sort(values))


def scipy_shift_invert(problem: Problem) -> Answer:
    shift = shift_for(problem)
    values = spla.eigsh(problem.matrix, problem.k, problem.mass, shift, tol=TOLERANCE)[0]
    return Answer(np.sort(values))


def spectra_shift_invert(problem: Problem) -> Answer:
    values = np.full(problem.k, np.nan)
    n = problem.matrix.shape[0]
    mass = sp.identity(n, format="csr") if problem.mass is None else problem.mass
    numbers = [ctypes.c_double(x) for x in (shift_for(problem), TOLERANCE)]
    library("spectra").solve_by_spectra(
        arrays(problem.matrix), arrays(mass), problem.k, *numbers, values.ctypes
    )
    return Answer(np.sort(values))


def as_matrix(problem: Problem) -> Problem:
    """What the peers take. Forming it is not counted against them."""
    return Problem("matrix", problem.stiffness(), problem.k, problem.mass)


def timed(solver: Solver, problem: Problem, limit: float) -> Answer | None:
    """None if the solver fails, or has not finished within `limit` seconds."""

    def work(sender: Connection) -> None:
        signal.setitimer(signal.ITIMER_PROF if ONE_THREAD else signal.ITIMER_REAL, limit)
        start = clock()
        answer = solver(problem)
        answer.seconds = clock() - start
        sender.send(answer)

    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    process = context.Process(target=work, args=(sender,))
    process.start()
    sender.close()
    try:
        answer: Answer | None = receiver.recv()
    except EOFError:
        answer = None
    process.join()
    return answer
