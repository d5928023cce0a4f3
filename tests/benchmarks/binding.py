"""Time the Python module beside the same calls in C++, and its estimators beside scikit-learn's.

usage: binding.py calls PROGRAM NODES [NAME ...]     PROGRAM is built from calls.cpp
       binding.py fit POINTS [CASE ...]
"""

import subprocess
import sys
import tempfile
import time
import timeit
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import io, sparse
from sklearn import cluster, datasets, manifold

import cheeger

K = 8
Cpp = Callable[[str, int], NDArray[np.float64]]


def write_inputs(folder: Path, nodes: int) -> None:
    """Eight blobs that overlap, in order, and their neighbour graph."""
    points, labels = datasets.make_blobs(
        nodes, 3, centers=K, cluster_std=2.5, shuffle=False, random_state=1
    )
    np.save(folder / "points.npy", points)
    np.savetxt(folder / "labels.csv", labels, fmt="%d")
    io.mmwrite(folder / "graph.mtx", cheeger.adjacency_matrix(cheeger.neighbour_graph(points)))


def python_calls(folder: Path) -> dict[str, Callable[[], Any]]:
    """The same calls and answers as in calls.cpp."""
    c = cheeger
    file = c.read_graph(folder / "graph.mtx")
    a = c.adjacency_matrix(file)
    graph = c.Graph(a)
    x = np.load(folder / "points.npy")
    names = file.names or []
    labels = c.read_labels(folder / "labels.csv", names).labels
    reverse = labels[::-1].copy()
    nodes = np.arange(len(x) // K, dtype=np.int32)
    stiffness = c.laplacian_matrix(a, "combinatorial")
    mass = sparse.diags_array(c.degrees(a), format="csr")
    embedding = c.spectral_embedding(a, K).coordinates
    model = c.PointModel(x, labels)
    return {
        "Graph": lambda: c.Graph(a).edges,
        "symmetrize": lambda: c.symmetrize(a).edges,
        "spectral_clustering": lambda: c.spectral_clustering(a, K).labels,
        "spectral_clustering_any_k": lambda: c.spectral_clustering(a).labels,
        "cluster_points": lambda: c.cluster_points(x, K).labels,
        "cluster_points_any_k": lambda: c.cluster_points(x).labels,
        "cluster_embedding": lambda: c.cluster_embedding(a, embedding, K).labels,
        "refine_clusters": lambda: c.refine_clusters(a, labels).labels,
        "label_confidence": lambda: c.label_confidence(a, labels).runner_up,
        "point_confidence": lambda: c.point_confidence(x, labels).runner_up,
        "predict": lambda: model.predict(x).labels,
        "kmeans": lambda: c.kmeans(x, K).labels,
        "pivoted_qr_labels": lambda: c.pivoted_qr_labels(embedding),
        "laplacian_spectrum": lambda: c.laplacian_spectrum(a, K).values,
        "spectral_embedding": lambda: c.spectral_embedding(a, K).eigenvalues,
        "spectral_ordering": lambda: c.spectral_ordering(a),
        "smallest_eigenpairs": lambda: c.smallest_eigenpairs(stiffness, K).values,
        "smallest_eigenpairs_mass": lambda: c.smallest_eigenpairs(stiffness, K, mass=mass).values,
        "sweep_cut": lambda: c.sweep_cut(a).nodes,
        "improve_cut": lambda: c.improve_cut(a, nodes).nodes,
        "minimum_cut": lambda: c.minimum_cut(a).nodes,
        "recursive_bisection": lambda: c.recursive_bisection(a, K).labels,
        "local_cluster": lambda: c.local_cluster(graph, [0]).nodes,
        "partition": lambda: c.partition(a, K).labels,
        "nearest_neighbours": lambda: c.nearest_neighbours(x, 10).indices,
        "neighbour_graph": lambda: c.neighbour_graph(x).graph.edges,
        "radius_graph": lambda: c.radius_graph(x, 0.1).edges,
        "pixel_graph": lambda: c.pixel_graph(x).edges,
        "connected_components": lambda: c.connected_components(a).labels,
        "degrees": lambda: c.degrees(a),
        "laplacian_matrix": lambda: c.laplacian_matrix(a).nnz,
        "evaluate": lambda: c.evaluate(a, labels).cuts,
        "modularity": lambda: c.modularity(a, labels),
        "conductance": lambda: c.conductance(a, nodes),
        "adjusted_rand_index": lambda: c.adjusted_rand_index(labels, reverse),
        "adjusted_mutual_information": lambda: c.adjusted_mutual_information(labels, reverse),
        "read_graph": lambda: c.read_graph(folder / "graph.mtx").graph.edges,
        "read_points": lambda: c.read_points(folder / "points.npy").points.size,
        "read_labels": lambda: c.read_labels(folder / "labels.csv", names).labels,
    }


@contextmanager
def cpp_calls(program: str, folder: Path) -> Iterator[Cpp]:
    pipe = subprocess.PIPE
    with subprocess.Popen([program, folder], stdin=pipe, stdout=pipe, text=True) as process:

        def ask(name: str, repeats: int) -> NDArray[np.float64]:
            assert process.stdin is not None and process.stdout is not None
            print(name, repeats, file=process.stdin, flush=True)
            return np.array(process.stdout.readline().split(), float)

        yield ask


def least_seconds(call: Callable[[], object], repeats: int) -> float:
    return min(timeit.repeat(call, number=1, repeat=repeats))


def time_calls(program: str, nodes: int, chosen: list[str]) -> None:
    """The two take turns, so that both meet the same load."""
    turns, seconds_a_turn = 4, 0.04
    print("| Call | C++, ms | Python, ms | Within 10% or 0.2 ms |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as name:
        write_inputs(Path(name), nodes)
        calls = python_calls(Path(name))
        with cpp_calls(program, Path(name)) as cpp:
            for call in chosen or calls:
                repeats = 1 + int(seconds_a_turn / cpp(call, 1)[0])
                pairs = [
                    (cpp(call, repeats)[0], least_seconds(calls[call], repeats))
                    for _ in range(turns)
                ]
                theirs, ours = 1000 * np.min(pairs, axis=0)
                is_close = ours <= max(1.1 * theirs, theirs + 0.2)
                print(f"| {call} | {theirs:.3f} | {ours:.3f} | {is_close} |", flush=True)


def time_fits(size: int, chosen: list[str]) -> None:
    """Both get the same parameters. scikit-learn gets its default solver, and then LOBPCG."""
    blobs = datasets.make_blobs(size, 10, centers=K, cluster_std=3, random_state=size)
    moons = datasets.make_moons(size, noise=0.06, random_state=size)
    roll = datasets.make_swiss_roll(size, random_state=size)[0], None
    neighbours = {"affinity": "nearest_neighbors", "n_neighbors": 10}
    clusterers = cheeger.SpectralClustering, cluster.SpectralClustering
    cases: dict[str, Any] = {
        "blobs": (blobs, clusterers, {"n_clusters": K, **neighbours}),
        "moons": (moons, clusterers, {"n_clusters": 2, **neighbours}),
        "rbf": (blobs, clusterers, {"n_clusters": K, "affinity": "rbf", "gamma": 0.02}),
        "roll": (roll, (cheeger.SpectralEmbedding, manifold.SpectralEmbedding), neighbours),
    }
    warnings.simplefilter("ignore")
    print("| Case | Estimator | Seconds | Adjusted Rand index |\n|---|---|---|---|")
    for case in chosen or cases:
        (points, truth), (ours, theirs), parameters = cases[case]
        for name, make in {
            "ours": ours,
            "ours, n_jobs=-1": partial(ours, n_jobs=-1),
            "scikit-learn, lobpcg": partial(theirs, n_jobs=-1, eigen_solver="lobpcg"),
            "scikit-learn": theirs,
        }.items():
            estimator = make(random_state=0, **parameters)
            time.sleep(0.3)  # Until the threads of the last BLAS call have stopped spinning.
            fit = partial(estimator.fit, points)
            seconds = least_seconds(fit, 1)
            if seconds < 1:
                seconds = min(seconds, least_seconds(fit, 1 + int(0.5 / seconds)))
            score = (
                np.nan if truth is None else cheeger.adjusted_rand_index(estimator.labels_, truth)
            )
            print(f"| {case} | {name} | {seconds:.4f} | {score:.3f} |", flush=True)


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["calls", program, nodes, *names]:
            time_calls(program, int(nodes), names)
        case ["fit", points, *names]:
            time_fits(int(points), names)
        case _:
            sys.exit(__doc__)
