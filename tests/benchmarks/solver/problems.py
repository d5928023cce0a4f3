"""Eigenproblems on which solvers stall or err, and finite-element problems."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import permutations
from typing import Any, TypeAlias

import numpy as np
import scipy.sparse as sp
from numpy.random import Generator, default_rng
from scipy.spatial import ConvexHull

Array: TypeAlias = np.ndarray[Any, np.dtype[Any]]
Sparse: TypeAlias = Any


@dataclass
class Problem:
    kind: str  # "normalized" or "combinatorial" for an adjacency matrix, or "matrix".
    matrix: Sparse
    k: int
    mass: Sparse | None = None
    truth: Array | None = None  # The k lowest values, where a formula gives them.

    def stiffness(self) -> Sparse:
        if self.kind == "matrix":
            return self.matrix
        degrees = np.asarray(self.matrix.sum(axis=1)).ravel()
        laplacian = sp.diags(degrees) - self.matrix
        scale = sp.diags(degrees ** (-0.5 if self.kind == "normalized" else 0.0))
        return sp.csr_matrix(scale @ laplacian @ scale)


def graph(n: int, u: Array, v: Array, weights: Array | float = 1.0) -> Sparse:
    """Repeated edges add up, and loops are dropped."""
    keep = u != v
    half = sp.csr_matrix((np.broadcast_to(weights, len(u))[keep], (u[keep], v[keep])), (n, n))
    return sp.csr_matrix(half + half.T)


def extended(adjacency: Sparse, nodes: int, u: Array, v: Array, weight: float = 1.0) -> Sparse:
    larger = sp.block_diag([adjacency, sp.csr_matrix((nodes, nodes))])
    return sp.csr_matrix(larger + graph(larger.shape[0], u, v, weight))


def with_hub(adjacency: Sparse, weight: float = 1.0) -> Sparse:
    n = adjacency.shape[0]
    return extended(adjacency, 1, np.arange(n), np.full(n, n), weight)


def tree(parents: Array) -> Sparse:
    return graph(len(parents) + 1, parents, np.arange(1, len(parents) + 1))


def cycle(n: int) -> Sparse:
    return graph(n, np.arange(n), (np.arange(n) + 1) % n)


def grid(side: int) -> Sparse:
    path = tree(np.arange(side - 1))
    return sp.csr_matrix(sp.kronsum(path, path))


def grid_values(side: int) -> Array:
    path = 4 * np.sin(np.pi * np.arange(side) / (2 * side)) ** 2
    return np.sort(np.add.outer(path, path).ravel())


def expander(random: Generator, n: int) -> Sparse:
    u = np.repeat(np.arange(n), 4)
    return cycle(n) + graph(n, u, random.integers(n, size=len(u)))


def binary_tree(n: int) -> Sparse:
    return tree(np.arange(n - 1) // 2)


def star_of_stars(random: Generator, leaves: int) -> Sparse:
    hubs = int(leaves**0.5)
    return tree(np.r_[np.zeros(hubs, int), 1 + random.integers(hubs, size=leaves)])


def faint_star(n: int) -> Sparse:
    return extended(tree(np.zeros(n - 1, int)), 0, np.array([1, 3]), np.array([2, 4]), 1e-4)


def complete_bipartite(n: int, few: int = 5) -> Sparse:
    return graph(n, np.repeat(np.arange(few), n - few), np.tile(np.arange(few, n), few))


def wheel(n: int) -> Problem:
    rim = np.sort(4 * np.sin(np.pi * np.arange(n) / n) ** 2)
    return Problem("combinatorial", with_hub(cycle(n)), 6, truth=np.r_[0, 1 + rim[1:6]])


def grid_with_hub(side: int) -> Problem:
    truth = np.r_[0, 1 + grid_values(side)[1:6]]
    return Problem("combinatorial", with_hub(grid(side)), 6, truth=truth)


def uneven_stars(leaves: int, k: int) -> Problem:
    """The low vectors are constant on each hub's leaves, so a small quotient has their values."""
    adjacency = star_of_stars(default_rng(1), leaves)
    problem = Problem("combinatorial", adjacency, k)
    inner = adjacency.shape[0] - leaves
    counts = np.diff(adjacency.indptr)[1:inner] - 1
    groups = sp.block_diag([sp.identity(inner), adjacency[inner:, 1:inner] / np.sqrt(counts)])
    problem.truth = np.linalg.eigvalsh((groups.T @ problem.stiffness() @ groups).toarray())[:k]
    return problem


def penalty_boundary(n: int) -> Problem:
    diagonal = np.r_[1e30, np.full(n - 2, 2.0), 1e30]
    truth = 4 * np.sin(np.pi * np.arange(1, 5) / (2 * n - 2)) ** 2
    return Problem(
        "matrix", sp.csr_matrix(sp.diags(diagonal) - tree(np.arange(n - 1))), 4, truth=truth
    )


def one_very_negative(n: int) -> Problem:
    diagonal = np.r_[-1e9, np.arange(1, n)]
    return Problem("matrix", sp.csr_matrix(sp.diags(diagonal)), 6, truth=diagonal[:6])


def linear_elements(points: Array, cells: Array, k: int) -> Problem:
    """The stiffness and consistent mass matrices. On triangles, K is the cotangent Laplacian."""
    corners = cells.shape[1]
    edges = points[cells[:, 1:]] - points[cells[:, :1]]
    metric = edges @ edges.transpose(0, 2, 1)
    sizes = np.sqrt(np.linalg.det(metric))[:, None, None] / (2 if corners == 3 else 6)
    gradients = np.c_[-np.ones(corners - 1), np.eye(corners - 1)]
    rows, columns = np.repeat(cells, corners, axis=1).ravel(), np.tile(cells, corners).ravel()

    def assembled(local: Array) -> Sparse:
        matrix = sp.csr_matrix((local.ravel(), (rows, columns)))
        return sp.csr_matrix((matrix + matrix.T) / 2)

    stiffness = assembled(sizes * (gradients.T @ np.linalg.inv(metric) @ gradients))
    mass = assembled(sizes * (1 + np.eye(corners)) / (corners * (corners + 1)))
    return Problem("matrix", stiffness, k, mass)


def surface(n: int, k: int) -> Problem:
    """A bumpy closed surface through random points, with obtuse triangles as in a scan."""
    points = default_rng(1).normal(size=(n, 3))
    points /= np.linalg.norm(points, axis=1)[:, None]
    cells = ConvexHull(points).simplices
    x, y, z = points.T
    radius = 1 + 0.25 * np.sin(4 * x + 1) * np.cos(3 * y) + 0.15 * np.sin(7 * z)
    return linear_elements(points * radius[:, None] * [1.5, 1, 0.8], cells, k)


def volume(n: int, k: int) -> Problem:
    """A box of tetrahedra, six to a cell, whose nodes are shaken."""
    side = round(n ** (1 / 3))
    index = np.arange(side**3).reshape(side, side, side)
    points = np.indices(index.shape).reshape(3, -1).T * [1.3, 1.1, 1]
    points += default_rng(1).uniform(-0.2, 0.2, points.shape)
    first = index[:-1, :-1, :-1].ravel()[:, None]
    cells = [first + np.cumsum([0, *steps]) for steps in permutations([1, side, side**2])]
    return linear_elements(points, np.concatenate(cells), k)


AWKWARD: dict[str, Callable[[], Problem]] = {
    "binary tree": lambda: Problem("normalized", binary_tree(2**18 - 1), 3),
    "star of stars": lambda: uneven_stars(50_000, 12),
    "penalty boundary": lambda: penalty_boundary(1500),
    "complete bipartite": lambda: Problem(
        "normalized", complete_bipartite(100_000), 8, truth=np.r_[0, np.ones(7)]
    ),
    "faint star 10,000": lambda: Problem("normalized", faint_star(10_000), 3),
    "faint star 100,000": lambda: Problem("normalized", faint_star(100_000), 3),
    "one very negative": lambda: one_very_negative(1500),
    "wheel": lambda: wheel(20_000),
    "grid with hub 141": lambda: grid_with_hub(141),
    "grid with hub 447": lambda: grid_with_hub(447),
    "grid, 300 pairs": lambda: Problem("normalized", grid(100), 300),
}
