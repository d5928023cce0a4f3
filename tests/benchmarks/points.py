"""Time k-means, neighbour search and clustering of points beside their peers.

usage: points.py --build DIR [--fashion DIR] [CASE ...]
"""

import argparse
import gzip
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeVar

import faiss
import numpy as np
import peers
from numpy.typing import NDArray
from scipy.spatial import cKDTree
from sklearn.cluster import HDBSCAN, KMeans
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_mutual_info_score
from sklearn.neighbors import NearestNeighbors
from workloads import undirected

Points = NDArray[np.float32]
Integers = NDArray[np.int32]
Result = TypeVar("Result")
NEIGHBOURS = 10


@dataclass
class Run:
    result: Integers
    seconds: float
    peak_bytes: float


def ours(program: Path, job: str, points: Points, k: int) -> Run:
    with tempfile.TemporaryDirectory() as folder:
        table, output = f"{folder}/table", f"{folder}/output"
        points.tofile(table)
        command = [str(program), job, table, *map(str, points.shape), str(k), output]
        seconds, peak = map(float, subprocess.check_output(command).split())
        return Run(np.fromfile(output, np.int32), seconds, peak)


def timed(call: Callable[[], Result]) -> tuple[Result, float]:
    start = time.perf_counter()
    result = call()
    return result, time.perf_counter() - start


def beside(run: Run, peer: str, seconds: float, quality: str) -> str:
    return f"{run.seconds:.2f} | {peer} | {seconds:.2f} | {seconds / run.seconds:.1f} | {quality}"


def normal(rows: int, columns: int, seed: int) -> Points:
    return np.random.default_rng(seed).standard_normal((rows, columns), np.float32)


def inertia(points: Points, labels: Integers) -> float:
    groups = (points[labels == label].astype(float) for label in np.unique(labels))
    return float(sum(group.var(axis=0).sum() * len(group) for group in groups))


def kmeans(program: Path, shape: tuple[int, int], k: int, blobs: bool, seed: int) -> str:
    points = normal(*shape, seed)
    if blobs:
        points = make_blobs(*shape, centers=k, cluster_std=3, random_state=seed)[0].astype("f4")
    run = ours(program, "kmeans", points, k)
    labels, seconds = timed(lambda: KMeans(k, random_state=seed).fit_predict(points))
    ratio = inertia(points, run.result) / inertia(points, labels)
    return beside(run, "scikit-learn", seconds, f"inertia {ratio:.4f} of the peer's")


def recall(found: Integers, truth: Integers) -> float:
    return float((found[:, :, None] == truth[:, None, :]).any(axis=1).mean())


def neighbours_in_space(program: Path, seed: int) -> str:
    points = normal(1_000_000, 3, seed)
    run = ours(program, "neighbours", points, NEIGHBOURS)
    (_, truth), seconds = timed(lambda: cKDTree(points).query(points, NEIGHBOURS + 1, workers=-1))
    share = recall(run.result.reshape(-1, NEIGHBOURS), truth[:, 1:])
    return beside(run, "SciPy cKDTree", seconds, f"recall {share:.4f}")


def fashion(folder: Path) -> tuple[Points, Integers]:
    def read(kind: str, skip: int) -> NDArray[np.uint8]:
        files = [folder / f"{part}-{kind}-ubyte.gz" for part in ("train", "t10k")]
        return np.concatenate(
            [np.frombuffer(gzip.decompress(f.read_bytes()), np.uint8, offset=skip) for f in files]
        )

    pixels = read("images-idx3", 16).reshape(-1, 784)
    return pixels.astype(np.float32), read("labels-idx1", 8).astype(np.int32)


def neighbours_in_fashion(program: Path, folder: Path, seed: int) -> str:
    """The peer lists the fewest neighbours that bring its recall of the first ten to 0.97."""
    from pynndescent import NNDescent  # Importing it compiles code for many seconds.

    points, _ = fashion(folder)
    sample = np.random.default_rng(seed).choice(len(points), 2000, replace=False)
    exact = NearestNeighbors(n_neighbors=NEIGHBOURS + 1).fit(points)
    truth = exact.kneighbors(points[sample], return_distance=False)[:, 1:]

    def descend(table: Points, count: int) -> Integers:
        return np.asarray(NNDescent(table, n_neighbors=count, n_jobs=-1).neighbor_graph[0])

    descend(points[:2000], NEIGHBOURS + 1)
    run = ours(program, "neighbours", points, NEIGHBOURS)
    for count in range(NEIGHBOURS + 1, 4 * NEIGHBOURS):
        found, seconds = timed(partial(descend, points, count))
        theirs = recall(found[sample, 1 : NEIGHBOURS + 1], truth)
        if theirs >= 0.97:
            break
    share = recall(run.result.reshape(-1, NEIGHBOURS)[sample], truth)
    return beside(run, "PyNNDescent", seconds, f"recall {share:.3f}; the peer's {theirs:.3f}")


def corners(seed: int) -> tuple[Points, Integers]:
    centres = 5 * np.indices((2, 2, 2)).reshape(3, -1).T
    points, truth = make_blobs(1_000_000, centers=centres, random_state=seed)
    return points.astype("f4"), truth


def embeddings(seed: int) -> tuple[Points, Integers]:
    """Fifty groups in 16 dimensions, turned into 128 and blurred."""
    points, truth = make_blobs(500_000, 16, centers=50, center_box=(-3, 3), random_state=seed)
    turn = np.linalg.qr(normal(128, 16, seed))[0]
    return (points @ turn.T + 0.1 * normal(500_000, 128, seed)).astype("f4"), truth


def million_to_labels(program: Path, seed: int) -> str:
    points, truth = corners(seed)
    run = ours(program, "cluster", points, 8)
    score = adjusted_mutual_info_score(truth, run.result)
    return f"{run.seconds:.2f} | | | | peak {run.peak_bytes / 1e6:.0f} MB; AMI {score:.3f}"


def faiss_and_leiden(points: Points) -> tuple[Integers, float]:
    """Fifteen neighbours from an HNSW index. Making igraph's graph is not counted."""
    index = faiss.IndexHNSWFlat(points.shape[1], 16)
    _, building = timed(lambda: index.add(points))
    (_, found), searching = timed(lambda: index.search(points, 16))
    ends = np.repeat(np.arange(len(points)), 16), np.maximum(found.ravel(), 0)
    run = peers.leiden(undirected(*ends, len(points)))
    return run.answer, building + searching + run.seconds


def hdbscan(points: Points) -> Integers:
    return np.asarray(HDBSCAN(len(points) // 100, min_samples=5, copy=True).fit_predict(points))


def without_k(program: Path, make: Callable[[int], tuple[Points, Integers]], seed: int) -> str:
    """HDBSCAN is stopped at ten times our time."""
    points, truth = make(seed)
    run = ours(program, "cluster", points, 0)
    labels, seconds = faiss_and_leiden(points)
    own, theirs = (adjusted_mutual_info_score(truth, found) for found in (run.result, labels))
    slow = peers.run(hdbscan, points, 10 * run.seconds)
    density = f"took {slow.seconds:.1f} s" if slow else "was stopped"
    quality = f"AMI {own:.3f}; the peer's {theirs:.3f}; HDBSCAN {density}"
    return beside(run, "faiss and Leiden", seconds, quality)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", help="all of them by default")
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--fashion", type=Path, default="/usr/share/datasets/fashion-mnist")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    program = args.build / "tests/benchmarks/points"
    cases: dict[str, Callable[[int], str]] = {
        "kmeans-1000000x16-blobs": partial(kmeans, program, (1_000_000, 16), 16, True),
        "kmeans-1000000x16-noise": partial(kmeans, program, (1_000_000, 16), 16, False),
        "kmeans-100000x128-blobs": partial(kmeans, program, (100_000, 128), 256, True),
        "kmeans-100000x128-noise": partial(kmeans, program, (100_000, 128), 256, False),
        "neighbours-1000000x3": partial(neighbours_in_space, program),
        "neighbours-fashion": partial(neighbours_in_fashion, program, args.fashion),
        "cluster-1000000x3": partial(million_to_labels, program),
        "choose-fashion": partial(without_k, program, lambda _: fashion(args.fashion)),
        "choose-500000x128": partial(without_k, program, embeddings),
        "choose-1000000x3": partial(without_k, program, corners),
    }
    print("| Case | Seconds | Peer | Peer's seconds | Times faster | Quality |")
    print("|---|---|---|---|---|---|")
    for name in args.cases or cases:
        print(f"| {name} | {cases[name](args.seed)} |", flush=True)


if __name__ == "__main__":
    main()
