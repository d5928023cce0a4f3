"""Measure the two-way cuts, balanced parts beside gpmetis, and local queries.

Times leave out reading the file: gpmetis's is the "Partitioning" line of its report.
"""

import argparse
import re
import subprocess
import tempfile
from pathlib import Path
from statistics import geometric_mean, median

import numpy as np

GRAPHS = ["3elt", "4elt", "add20", "data", "uk", "crack", "wing", "t60k", "power", "ca_grqc"]
NETWORKS = ["add20", "ca_grqc"]


def write_metis(edge_list: Path, target: Path) -> None:
    edges = np.loadtxt(edge_list, dtype=int, usecols=(0, 1))
    rows: list[set[int]] = [set() for _ in range(edges.max() + 1)]
    for u, v in edges[edges[:, 0] != edges[:, 1]].tolist():
        rows[u].add(v + 1)
        rows[v].add(u + 1)
    lines = [f"{len(rows)} {sum(map(len, rows)) // 2}"]
    lines += [" ".join(map(str, sorted(row))) for row in rows]
    target.write_text("\n".join(lines) + "\n")


def figures(program: Path, *arguments: object) -> list[float]:
    line = subprocess.check_output([program, *map(str, arguments)], text=True)
    return [float(word) for word in line.split()]


def gpmetis(file: Path, k: int, connected: bool) -> tuple[float, float]:
    """The edge cut, and the median seconds, which it reports to the millisecond."""
    command = ["gpmetis", *["-contig"] * connected, str(file), str(k)]
    reports = [subprocess.check_output(command, text=True) for _ in range(5)]
    times = [float(re.findall(r"Partitioning:\s+([\d.]+)", report)[0]) for report in reports]
    return float(re.findall(r"Edgecut: (\d+)", reports[0])[0]), max(median(times), 0.001)


def print_means(what: str, ratios: list[tuple[float, float]]) -> None:
    quality, time = (geometric_mean(column) for column in zip(*ratios, strict=True))
    print(f"\nGeometric means: {quality:.3f} of {what}, in {time:.2f} times its time.\n")


def sweeps(program: Path, files: list[Path]) -> None:
    print("| Graph | λ₂ | Plain sweep | ms | Improved | ms |\n|---|---|---|---|---|---|")
    ratios = []
    for file in files:
        value, plain, plain_time, improved, time = figures(program, "sweep", file)
        print(
            f"| {file.stem} | {value:.6e} | {plain:.6g} | {1e3 * plain_time:.1f} "
            f"| {improved:.6g} | {1e3 * time:.1f} |"
        )
        ratios.append((improved / plain if plain > 0 else 1, time / plain_time))
    print_means("the plain sweep's conductance", ratios)


def partitions(program: Path, files: list[Path], connected: bool) -> None:
    job = "connected" if connected else "partition"
    print("| Graph | k | gpmetis cut | ms | Our cut | ms | Imbalance |")
    print("|---|---|---|---|---|---|---|")
    ratios = []
    for file in files:
        for k in (2, 8, 32):
            their_cut, their_time = gpmetis(file, k, connected)
            cut, imbalance, time = figures(program, job, file, k)
            print(
                f"| {file.stem} | {k} | {their_cut:.0f} | {1e3 * their_time:.0f} | {cut:.0f} "
                f"| {1e3 * time:.0f} | {imbalance:.3f} |"
            )
            ratios.append((cut / their_cut, time / their_time))
    print_means(f"gpmetis's edge cut{' with -contig' * connected}", ratios)


def local_queries(program: Path) -> None:
    print("| Edges | Nodes found, of 1,000 | ms a query |\n|---|---|---|")
    for blocks in (10, 100, 1000):
        edges, size, time = figures(program, "local", blocks)
        print(f"| {edges:,.0f} | {size:.1f} | {1e3 * time:.1f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("data", type=Path, help="a folder of NAME.edges.gz, numbered from 0")
    parser.add_argument("names", nargs="*", default=GRAPHS)
    args = parser.parse_args()
    program = args.build / "tests" / "benchmarks" / "cuts"

    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder) / f"{name}.graph" for name in args.names]
        for file in files:
            write_metis(args.data / f"{file.stem}.edges.gz", file)
        sweeps(program, files)
        partitions(program, files, connected=False)
        partitions(program, [file for file in files if file.stem not in NETWORKS], connected=True)
    local_queries(program)
    print(f"\nOptimal on {figures(program, 'small')[0]:.1%} of random graphs of up to 20 nodes.")


if __name__ == "__main__":
    main()
