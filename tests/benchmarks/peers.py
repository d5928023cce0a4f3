"""The other tools, each run in a process of its own on all cores.

The sklearn-* peers are stock. The others are what an expert would tune by hand: a loose tolerance
and a single k-means start.
"""

import ctypes
import multiprocessing
import re
import subprocess
import tempfile
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from multiprocessing.connection import Connection
from pathlib import Path

import networkx
import numpy as np
import pyamg
import scipy.sparse as sp
import scipy.sparse.linalg as spla
from sklearn.cluster import KMeans, spectral_clustering
from workloads import Array, Sparse

# From D^-½ A D^-½, k, the square roots of the degrees and a tolerance, to k eigenvectors.
Solver = Callable[[Sparse, int, Array, float], Array]


@dataclass
class Run:
    seconds: float
    peak_mib: float
    answer: Array  # Labels or eigenvalues.


@cache
def scratch() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory()


@cache
def spectra_library() -> Path:
    library = Path(scratch().name) / "spectra.so"
    eigen = subprocess.check_output(["pkg-config", "--cflags", "eigen3"], text=True).split()
    flags = "-O3 -march=native -DNDEBUG -fopenmp -w -shared -fPIC".split()
    source = Path(__file__).parent / "spectra/peer.cpp"
    subprocess.run(["g++", *flags, *eigen, source, "-o", library], check=True)
    return library


def spectra(library: Path, invert: bool, a: Sparse, k: int, _: Array, tolerance: float) -> Array:
    vectors = np.empty((a.shape[0], k), order="F")
    arrays = [x.ctypes for x in (a.indptr, a.indices, a.data)]
    found = ctypes.CDLL(library).smallest(
        a.shape[0], *arrays, k, int(invert), ctypes.c_double(tolerance), vectors.ctypes
    )
    if found != k:
        raise ArithmeticError("no convergence")
    return vectors


def lanczos(a: Sparse, k: int, _: Array, tolerance: float) -> Array:
    return np.asarray(spla.eigsh(a, k, which="LA", tol=tolerance)[1])


def multigrid(a: Sparse, k: int, null: Array, tolerance: float) -> Array:
    laplacian = sp.csr_matrix(sp.identity(a.shape[0]) * (1 + 1e-9) - a)
    cycle = pyamg.smoothed_aggregation_solver(laplacian, B=null[:, None]).aspreconditioner()
    start = np.c_[null, np.random.default_rng(0).normal(size=(a.shape[0], k - 1))]
    pairs = spla.lobpcg(laplacian, start, M=cycle, tol=tolerance, maxiter=200, largest=False)
    return np.asarray(pairs[1])


def solver(name: str) -> Solver:
    if name.startswith("spectra"):
        return partial(spectra, spectra_library(), name == "spectra-cholesky")
    return {"scipy-lanczos": lanczos, "pyamg-lobpcg": multigrid}[name]


def eigenvectors(solve: Solver, k: int, tolerance: float, a: Sparse) -> Array:
    """Of the random-walk Laplacian."""
    root = np.sqrt(np.asarray(a.sum(1)).ravel())
    normalized = sp.csr_matrix(sp.diags(1 / root) @ a @ sp.diags(1 / root))
    return np.asarray(solve(normalized, k, root, tolerance) / root[:, None])


def tuned_clustering(solve: Solver, k: int, a: Sparse) -> Array:
    rows = eigenvectors(solve, k, 1e-4, a).astype(np.float32)
    return np.asarray(KMeans(k, n_init=1, random_state=0).fit_predict(rows))


def stock_clustering(method: str, k: int, a: Sparse | Array) -> Array:
    return np.asarray(spectral_clustering(a, n_clusters=k, eigen_solver=method, random_state=0))


def clusterer(name: str, k: int) -> Callable[[Sparse], Array]:
    if name.startswith("sklearn-"):
        return partial(stock_clustering, name.removeprefix("sklearn-"), k)
    return partial(tuned_clustering, solver(name), k)


def louvain(a: Sparse) -> Run:
    """NetworKit's parallel Louvain with refinement. Making its graph is not counted."""
    import networkit  # Here, so that it adds nothing to the other peers' memory.

    upper = sp.triu(a).tocoo()
    ends = upper.row.astype(np.uint64), upper.col.astype(np.uint64)
    graph = networkit.GraphFromCoo(ends, n=a.shape[0])
    start = time.perf_counter()
    method = networkit.community.PLM(graph, refine=True).run()
    return Run(time.perf_counter() - start, 0, np.array(method.getPartition().getVector()))


def leiden(a: Sparse) -> Run:
    """igraph's. Making its graph is not counted."""
    import igraph

    upper = sp.triu(a).tocoo()
    graph = igraph.Graph(a.shape[0], np.c_[upper.row, upper.col])
    start = time.perf_counter()
    found = graph.community_leiden("modularity")
    return Run(time.perf_counter() - start, 0, np.array(found.membership))


def networkx_fiedler(tolerance: float, a: Sparse) -> Array:
    graph = networkx.from_scipy_sparse_array(a)
    vector = networkx.fiedler_vector(graph, normalized=True, tol=tolerance, method="lobpcg")
    return np.column_stack([np.ones(len(vector)), vector / np.sqrt(np.asarray(a.sum(1)).ravel())])


def rayleigh_quotients(a: Sparse, vectors: Array) -> Array:
    edges = sp.triu(a).tocoo()
    degrees = np.asarray(a.sum(1)).ravel()
    quotients = [
        edges.data @ (x[edges.row] - x[edges.col]) ** 2 / (degrees @ x**2) for x in vectors.T
    ]
    return np.array(sorted(quotients))


def measure(job: Callable[[Sparse], Array], a: Sparse, pipe: Connection) -> None:
    warnings.simplefilter("ignore")
    Path("/proc/self/clear_refs").write_text("5")  # Forgets the peak of unpickling.
    pipe.send(None)
    start = time.perf_counter()
    answer = job(a)
    seconds = time.perf_counter() - start
    peak = int(re.findall(r"VmHWM:\s+(\d+)", Path("/proc/self/status").read_text())[0])
    pipe.send(
        Run(seconds, peak / 1024, rayleigh_quotients(a, answer) if answer.ndim == 2 else answer)
    )


def run(job: Callable[[Sparse], Array], a: Sparse, timeout: float) -> Run | None:
    """None if the job fails or takes longer than the timeout."""
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    child = context.Process(target=measure, args=(job, a, theirs))
    child.start()
    theirs.close()
    try:
        ours.recv()
        result: Run | None = ours.recv() if ours.poll(timeout) else None
    except EOFError:
        result = None
    child.kill()
    child.join()
    return result
