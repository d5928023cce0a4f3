"""Write one graph and one table with the real pandas, NetworkX, igraph, NumPy, SciPy and R writers.

The command must read each file right, or else give advice which, followed, reads it right.
Needs those packages, and Rscript on the path.
"""

import argparse
import json
import re
import shlex
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import scipy.io
import scipy.sparse

FRAME_OPTIONS: dict[str, dict[str, Any]] = {
    "default": {},
    "no_index": {"index": False},
    "no_header": {"header": False},
    "bare": {"index": False, "header": False},
    "tabs": {"sep": "\t"},
    "spaces": {"sep": " ", "index": False},
    "european": {"sep": ";", "decimal": ","},
    "quoted": {"quoting": 1},
    "excel": {"index": False, "encoding": "utf-8-sig", "lineterminator": "\r\n"},
}


def write_frame(frame: pd.DataFrame, stem: Path) -> None:
    for name, options in FRAME_OPTIONS.items():
        frame.to_csv(f"{stem}_pandas_{name}.csv", **options)


def write_array(array: np.ndarray, stem: Path) -> None:
    np.save(f"{stem}_numpy.npy", array)
    np.savetxt(f"{stem}_numpy.txt", array)
    np.savetxt(f"{stem}_numpy.csv.gz", array, delimiter=",", fmt="%g")
    write_frame(pd.DataFrame(array), stem)


def write_graph(graph: nx.Graph, stem: Path) -> None:
    weighted = nx.is_weighted(graph)
    nx.write_edgelist(graph, f"{stem}_nx.txt")
    nx.write_edgelist(graph, f"{stem}_nx.csv", delimiter=",")
    nx.write_weighted_edgelist(graph, f"{stem}_nx_weighted.txt")
    decorated = graph.copy()
    nx.set_edge_attributes(decorated, "old, {close} friend", "kind")
    nx.write_edgelist(decorated, f"{stem}_nx_attributes.txt")
    for suffix in ["gml", "graphml", "pajek"]:
        getattr(nx, f"write_{suffix}")(decorated, f"{stem}_nx.{suffix}")
        getattr(nx, f"write_{suffix}")(graph.to_directed(), f"{stem}_nx_directed.{suffix}")

    other = igraph.Graph.TupleList(
        ((str(u), str(v), w) for u, v, w in graph.edges(data="weight")), weights=weighted
    )
    other.write_ncol(f"{stem}_igraph.ncol", weights="weight" if weighted else None)
    for suffix in ["gml", "graphml", "graphmlz", "pajek"]:
        getattr(other, f"write_{suffix}")(f"{stem}_igraph.{suffix}")
    other.write_adjacency(f"{stem}_igraph.adj", attribute="weight" if weighted else None)

    edges = nx.to_pandas_edgelist(graph)
    write_frame(edges, Path(f"{stem}_edges"))
    write_frame(edges.sample(frac=1, random_state=0), Path(f"{stem}_shuffled"))
    write_frame(edges.set_axis(range(edges.shape[1]), axis=1), Path(f"{stem}_unnamed"))
    write_frame(nx.to_pandas_adjacency(graph), Path(f"{stem}_adjacency"))
    if weighted:
        for margins in [False, True]:
            table = edges.pivot_table("weight", "source", "target", "sum", margins=margins)
            table.to_csv(f"{stem}_pivot_{margins}.csv")
    if isinstance(next(iter(graph)), int):
        write_array(edges.to_numpy(), Path(f"{stem}_edge_array"))
        write_array(nx.to_numpy_array(graph), Path(f"{stem}_matrix"))
        for symmetry in ["general", "symmetric"]:
            sparse = nx.to_scipy_sparse_array(graph)
            scipy.io.mmwrite(f"{stem}_scipy_{symmetry}.mtx", sparse, symmetry=symmetry)
        scipy.io.mmwrite(f"{stem}_scipy_dense.mtx", nx.to_numpy_array(graph))


def write_points(points: pd.DataFrame, stem: Path) -> None:
    classes = np.arange(len(points)) % 3
    write_frame(points, Path(f"{stem}_frame"))
    write_frame(points.rename(index=lambda row: f"p{row}"), Path(f"{stem}_named"))
    points.assign(target=classes).to_csv(f"{stem}_target.csv")
    points.assign(CustomerID=7 * points.index + 100).to_csv(f"{stem}_id.csv", index=False)
    write_array(points.to_numpy(), Path(f"{stem}_array"))
    np.savetxt(f"{stem}_header.txt", points.assign(label=classes), header="x y z label")
    scipy.io.mmwrite(f"{stem}_dense.mtx", points.to_numpy())
    scipy.io.mmwrite(f"{stem}_sparse.mtx", scipy.sparse.coo_array(points.to_numpy()))


def write_everything(folder: Path) -> dict[str, Path]:
    """Fills a folder for each kind of file, and returns a clean file of each kind."""
    for kind in ["weighted", "plain", "points"]:
        (folder / kind).mkdir()
    club = nx.karate_club_graph()
    for nodes, graph in [("numbers", club), ("names", nx.relabel_nodes(club, "member{}".format))]:
        nx.to_pandas_edgelist(graph).to_csv(folder / f"{nodes}.csv", index=False)
        write_graph(graph, folder / "weighted" / nodes)
        write_graph(nx.Graph(list(graph.edges)), folder / "plain" / nodes)
    nx.write_edgelist(club, folder / "plain.txt", data=False)
    coordinates = np.random.default_rng(0).normal(size=(60, 3)).round(4)
    points = pd.DataFrame(coordinates, columns=["x", "y", "z"])
    points.to_csv(folder / "points.csv", index=False)
    write_points(points, folder / "points" / "points")
    subprocess.run(["Rscript", Path(__file__).with_name("write.R"), folder], check=True)
    clean = {"weighted": "numbers.csv", "plain": "plain.txt", "points": "points.csv"}
    return {kind: folder / name for kind, name in clean.items()}


def read(command: Path, file: Path, options: list[str]) -> tuple[list[float], str]:
    """The size and the spectrum, which no order of the nodes changes, and any messages."""
    arguments = ["-k", "30", "--laplacian", "combinatorial", "--quiet", "--report", "-"]
    done = subprocess.run(
        [command, "spectrum", file, *arguments, *options], capture_output=True, text=True
    )
    if done.returncode != 0:
        return [], done.stderr
    report = json.loads(done.stdout)
    return [report["nodes"], report["edges"], *report["eigenvalues"]], done.stderr


def advice(message: str) -> list[list[str]]:
    """Each run of options in a message."""
    value = r"(?: (?!(?:if|or|for|to) )(?:'[^']*'|\w+))?"
    return [shlex.split(run) for run in re.findall(rf"(?: --[a-z-]+{value})+", message)]


def judge(command: Path, file: Path, given: list[str], right: list[float]) -> str:
    def reader(options: list[str]) -> tuple[list[float], str]:
        return read(command, file, given + options)

    def is_right(found: list[float]) -> bool:
        return bool(found) and np.allclose(found, right, atol=1e-5)

    found, message = reader([])
    if is_right(found):
        return "right"
    for options in advice(message):
        again, more = reader(options)
        if is_right(again) or any(is_right(reader(options + rest)[0]) for rest in advice(more)):
            return "right after a warning" if found else "right after asking"
    return f"WRONG: {message.strip() or found[:2]}"


def check_graphml_output(command: Path, edges: Path) -> str:
    """NetworkX and igraph must find the weights and the clusters in what the command writes."""
    file = edges.with_suffix(".graphml")
    subprocess.run([command, "cut", edges, "--quiet", "-o", file], check=True)
    first, second = nx.read_graphml(file), igraph.Graph.Read_GraphML(str(file))
    weights = {first.size("weight"), sum(second.es["weight"]), pd.read_csv(edges)["weight"].sum()}
    clusters = dict(zip(second.vs["name"], second.vs["cluster"], strict=True))
    agree = clusters == dict(first.nodes(data="cluster")) and set(clusters.values()) == {0, 1}
    return "right" if agree and len(weights) == 1 else "WRONG"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", type=Path, help="the built cheeger command")
    parser.add_argument("--keep", type=Path, help="an empty folder in which to leave the files")
    args = parser.parse_args()
    verdicts: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        folder = args.keep or Path(scratch)
        for kind, clean in write_everything(folder).items():
            options = ["--points"] if kind == "points" else []
            right, _ = read(args.command, clean, options)
            for file in sorted((folder / kind).iterdir()):
                verdict = judge(args.command, file, options, right)
                verdicts[verdict.split(":")[0]] += 1
                if verdict != "right":
                    print(f"{kind}/{file.name}: {verdict}")
        verdicts[check_graphml_output(args.command, folder / "names.csv")] += 1
    print(", ".join(f"{count} {verdict}" for verdict, count in verdicts.most_common()))
    sys.exit(1 if verdicts["WRONG"] else 0)


if __name__ == "__main__":
    main()
