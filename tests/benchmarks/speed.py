"""Time clustering and eigenpairs beside the peers, and print Markdown tables.

Each of our times is a process's first call, and the median of three processes.
"""

import argparse
import json
import subprocess
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import geometric_mean, median

import numpy as np
import peers
import scipy.io
import scipy.sparse as sp
from matplotlib.figure import Figure
from peers import Run
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score
from sklearn.metrics.pairwise import rbf_kernel
from workloads import GENERATED, REAL, Array, Sparse, planted

SOLVERS = ["spectra-lanczos", "scipy-lanczos", "spectra-cholesky", "pyamg-lobpcg"]
CLUSTERERS = [*SOLVERS, "sklearn-amg", "sklearn-lobpcg", "sklearn-arpack"]
# Trying the likely winner first lets the others be stopped as soon as they have lost.
FAVOURITES = {
    "blocks-many": "scipy-lanczos",
    **dict.fromkeys(["image", "roads"], "spectra-cholesky"),
    **dict.fromkeys(["grid2d", "blobs", "mdual"], "sklearn-amg"),
}
WITH_COMMUNITIES = ["blocks", "blocks-many", "powerlaw", "epinions", "deezer", "fashion"]
PLANAR = ("grid2d", "image", "roads")

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument(
    "table",
    choices=[
        "clusters",
        "communities",
        "spectrum",
        "small",
        "many",
        "growth",
        "threads",
        "command",
    ],
)
parser.add_argument("folder", type=Path, nargs="?", help="written by workloads.py")
parser.add_argument("names", nargs="*", help="only these workloads")
parser.add_argument("--build", type=Path, default=Path("build"))
parser.add_argument("--larger", type=Path, help="for growth: the same workloads at --scale 10")
parser.add_argument("--plot", type=Path, help="for clusters: an SVG file to write")
parser.add_argument("--favourites", action="store_true", help="run only each likely fastest peer")
parser.add_argument("-k", type=int, nargs="+", default=[2, 10, 50], help="for spectrum")


def compact(matrix: Sparse) -> Sparse:
    a = sp.csr_matrix(matrix, dtype=float)
    a.sort_indices()
    a.indices, a.indptr = a.indices.astype(np.int32), a.indptr.astype(np.int32)
    return a


def workloads(folder: Path, names: list[str]) -> Iterator[tuple[str, Sparse, int]]:
    for name, (k, _) in [*GENERATED.items(), *REAL.items()]:
        file = folder / f"{name}.mtx"
        if file.exists() and (name in names or not names):
            yield name, compact(scipy.io.mmread(file, spmatrix=False)), k


def ours(job: str, a: Sparse | Array, k: int, threads: int = 0, repeats: int = 3) -> Run:
    file = Path(peers.scratch().name) / "matrix"
    with file.open("wb") as out:
        dense = isinstance(a, np.ndarray)
        np.array([a.shape[0], -1 if dense else a.size], np.int64).tofile(out)
        for part in [a] if isinstance(a, np.ndarray) else [a.indptr, a.indices, a.data]:
            part.tofile(out)
    command = [args.build / "tests/benchmarks/timer", job, file, str(k), str(threads)]
    runs = [np.array(subprocess.check_output(command).split(), float) for _ in range(repeats)]
    return Run(median(run[0] for run in runs), runs[0][1], runs[0][2:])


def cut_and_modularity(a: Sparse, labels: Array) -> tuple[float, float]:
    labels = np.unique(labels, return_inverse=True)[1]
    c = a.tocoo()
    volumes = np.bincount(labels[c.row], c.data)
    cuts = np.bincount(labels[c.row], c.data * (labels[c.row] != labels[c.col]))
    shares = volumes / volumes.sum()
    return (cuts / volumes).sum(), 1 - cuts.sum() / volumes.sum() - shares @ shares


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def header(*titles: str) -> None:
    row(*titles)
    print("|---" * len(titles) + "|")


def fastest_clusterer(a: Sparse, k: int, favourite: str, timeout: float) -> tuple[str, Run]:
    best: tuple[str, Run] | None = None
    for name in [favourite] if args.favourites else dict.fromkeys([favourite, *CLUSTERERS]):
        run = peers.run(peers.clusterer(name, k), a, best[1].seconds if best else timeout)
        if run and (not best or run.seconds < best[1].seconds):
            best = name, run
    if not best:
        raise TimeoutError(f"no peer finished in {timeout} s")
    return best


def clusters() -> None:
    header(
        "Workload",
        "k",
        "Fastest peer",
        "Its s",
        "Our s",
        "Speed-up",
        "Its MiB",
        "Our MiB",
        "Its cut",
        "Our cut",
        "Its modularity",
        "Ours",
    )
    ratios = {}
    for name, a, k in workloads(args.folder, args.names):
        peer, theirs = fastest_clusterer(a, k, FAVOURITES.get(name, SOLVERS[0]), 120)
        own = ours("cluster", a, k)
        ratios[name] = theirs.seconds / own.seconds
        cuts, modularities = zip(
            *(cut_and_modularity(a, r.answer) for r in (theirs, own)), strict=True
        )
        row(
            name,
            k,
            peer,
            f"{theirs.seconds:.2f}",
            f"{own.seconds:.3f}",
            f"{ratios[name]:.1f}",
            f"{theirs.peak_mib:.0f}",
            f"{own.peak_mib:.0f}",
            *(f"{cut:.5g}" for cut in cuts),
            *(f"{value:.3f}" for value in modularities),
        )
    print(f"\nGeometric mean: {geometric_mean(ratios.values()):.1f} times the fastest peer.")
    if args.plot:
        plot(dict(sorted(ratios.items(), key=lambda item: item[1])), args.plot)


def plot(ratios: dict[str, float], file: Path) -> None:
    figure = Figure(figsize=(6.4, 4), layout="constrained")
    axes = figure.subplots()
    bars = axes.barh(list(ratios), list(ratios.values()), color="#0072b2")
    axes.bar_label(bars, fmt="%.0f", padding=3)
    axes.set_xlabel("Times faster than the fastest peer, from a matrix to labels")
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(file, metadata={"Date": None})


def typical(peer: Callable[[Sparse], Run], a: Sparse) -> Run:
    """The median of three runs, unless one is long."""
    first = peer(a)
    runs = [first, peer(a), peer(a)] if first.seconds < 1 else [first]
    time.sleep(0.3)  # Its threads spin for a while.
    return sorted(runs, key=lambda run: run.seconds)[len(runs) // 2]


def communities() -> None:
    header("Workload", "PLM: s, k, modularity", "Leiden", "Ours", "Speed-up")
    graphs = {name: a for name, a, _ in workloads(args.folder, args.names or WITH_COMMUNITIES)}
    for k in [] if args.names else [200, 2000]:
        graphs[f"{k:,} blocks"] = compact(planted(np.random.default_rng(k), 230_000, k, 20, 0.3)[0])
    ratios = []
    for name, a in graphs.items():
        runs = [typical(peers.louvain, a), typical(peers.leiden, a), ours("cluster", a, 0)]
        ratios.append(min(runs[0].seconds, runs[1].seconds) / runs[2].seconds)
        cells = (
            f"{r.seconds:.2f}, {len(set(r.answer))}, {cut_and_modularity(a, r.answer)[1]:.3f}"
            for r in runs
        )
        row(name, *cells, f"{ratios[-1]:.1f}")
    print(f"\nGeometric mean {geometric_mean(ratios):.1f}, least {min(ratios):.2f}.")


def fastest_solver(name: str, a: Sparse, k: int, truth: Array) -> tuple[str, float]:
    """Each peer at the loosest tolerance, in steps of ten, that gives six digits."""
    best = "none in 60 s", 60.0
    favourites = ["spectra-cholesky"] if name in PLANAR else []
    favourites += ["pyamg-lobpcg"] if name in ("grid3d", "blobs", "mdual") else []
    favourites = favourites or ["spectra-lanczos" if k < 50 else "scipy-lanczos"]
    others = [] if args.favourites else [*SOLVERS, *["networkx"] * (k == 2)]
    for peer in dict.fromkeys([*favourites, *others]):
        for tolerance in (1e-4, 1e-5, 1e-6, 1e-7, 1e-8, 1e-9):
            job = (
                partial(peers.networkx_fiedler, tolerance)
                if peer == "networkx"
                else partial(peers.eigenvectors, peers.solver(peer), k, tolerance)
            )
            run = peers.run(job, a, best[1])
            if not run:
                break
            if np.allclose(run.answer[1:], truth[1:], rtol=1e-6, atol=0):
                best = min(best, (peer, run.seconds), key=lambda entry: entry[1])
                break
    return best


def spectrum() -> None:
    header(
        "Workload",
        "k",
        "Fastest peer",
        "Its s",
        "Our s",
        "Speed-up",
        "Our error",
        "Sweep's speed-up",
    )
    ratios = []
    sweeps = []
    for name, a, _ in workloads(args.folder, args.names):
        for k in args.k:
            truth = ours("reference", a, k, repeats=1).answer
            peer, seconds = fastest_solver(name, a, k, truth)
            own = ours("spectrum", a, k, repeats=3 if k < 50 else 1)
            ratios.append(seconds / own.seconds)
            if k == 2:
                sweeps.append(seconds / ours("sweep", a, k).seconds)
            row(
                name,
                k,
                peer,
                f"{seconds:.2f}",
                f"{own.seconds:.3f}",
                f"{ratios[-1]:.1f}",
                f"{np.abs(own.answer[1:] / truth[1:] - 1).max():.0e}",
                f"{sweeps[-1]:.1f}" if k == 2 else "",
            )
    print(f"\nGeometric mean {geometric_mean(ratios):.1f}, least {min(ratios):.1f}.")
    if sweeps:
        print(f"The plain sweep: geometric mean {geometric_mean(sweeps):.1f}.")


def small() -> None:
    header("Input", "scikit-learn, ms", "Ours, ms", "Speed-up", "Its agreement", "Ours")
    rng = np.random.default_rng(5)
    cases = {}
    for n in (30, 300, 3000):
        graph, truth = planted(rng, n, 3, 12, 0.1)
        cases[f"{n} nodes"] = compact(graph), 3, truth
    groups = rng.integers(8, size=5000)
    points = rng.normal(size=(8, 10))[groups] * 2 + rng.normal(size=(5000, 10))
    cases["dense 5,000 x 5,000"] = rbf_kernel(points, gamma=0.1), 8, groups
    for name, (a, k, truth) in cases.items():
        # In this process, so that scikit-learn is not charged for warming up.
        times = []
        for method in ["arpack", "lobpcg"] * 3:
            start = time.perf_counter()
            labels = peers.stock_clustering(method, k, a)
            times.append(time.perf_counter() - start)
        time.sleep(1)  # Its threads spin for a while.
        own = ours("cluster", a, k)
        row(
            name,
            f"{1e3 * min(times):.1f}",
            f"{1e3 * own.seconds:.2f}",
            f"{min(times) / own.seconds:.1f}",
            *(f"{adjusted_rand_score(truth, found):.3f}" for found in (labels, own.answer)),
        )


def many() -> None:
    header("Nodes", "k", "PLM, s", "Ours, s", "MiB", "Mutual information")
    for n, k in (200_000, 2000), (500_000, 500):
        graph, truth = planted(np.random.default_rng(5), n, k, 24, 0.3)
        theirs, own = typical(peers.louvain, graph), ours("cluster", compact(graph), k)
        agreement = normalized_mutual_info_score(truth, own.answer)
        times = f"{theirs.seconds:.2f}", f"{own.seconds:.2f}"
        row(f"{n:,}", k, *times, f"{own.peak_mib:.0f}", f"{agreement:.3f}")


def growth() -> None:
    header("Workload", "Edges", "Seconds", "Time per edge", "Memory per edge")
    for name, large, k in workloads(args.larger, args.names):
        _, base, _ = next(workloads(args.folder, [name]))
        before, after = ours("cluster", base, k), ours("cluster", large, k)
        factor = large.nnz / base.nnz
        row(
            name,
            f"{large.nnz // 2:,}",
            f"{after.seconds:.2f}",
            f"{after.seconds / before.seconds / factor:.2f}",
            f"{after.peak_mib / before.peak_mib / factor:.2f}",
        )


def threads() -> None:
    header("Workload", "One thread, s", "Two, s", "Speed-up")
    ratios = []
    for name, a, k in workloads(args.folder, args.names):
        one, two = (ours("cluster", a, k, count).seconds for count in (1, 2))
        ratios.append(one / two)
        row(name, f"{one:.3f}", f"{two:.3f}", f"{one / two:.2f}")
    print(f"\nGeometric mean: {geometric_mean(ratios):.2f}.")


def command() -> None:
    header("Workload", "Process, s", "Reading", "Computing", "The rest")
    report = Path(peers.scratch().name) / "report.json"
    for name, _, k in workloads(args.folder, args.names):
        words = [
            "cluster",
            args.folder / f"{name}.mtx",
            "-k",
            str(k),
            "--quiet",
            "--report",
            report,
        ]
        start = time.perf_counter()
        subprocess.run(
            [args.build / "examples/cli/cheeger", *words, "-o", report.with_suffix(".csv")],
            check=True,
        )
        whole = time.perf_counter() - start
        parts = json.loads(report.read_text())["seconds"]
        times = whole, parts["read"], parts["compute"], whole - parts["read"] - parts["compute"]
        row(name, *(f"{seconds:.3f}" for seconds in times))


if __name__ == "__main__":
    args = parser.parse_intermixed_args()
    tables = clusters, communities, spectrum, small, many, growth, threads, command
    {table.__name__: table for table in tables}[args.table]()
