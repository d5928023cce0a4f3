"""scikit-learn's kinds of affinity. Each gives the graph to solve, and scikit-learn's matrix."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from sklearn.metrics.pairwise import pairwise_kernels

from . import _core
from ._core import InputError
from ._graph import Graph
from ._inputs import Input, MatrixLike, as_matrix
from ._measures import adjacency_matrix, symmetrize
from ._options import Metric, RunControl
from ._points import nearest_neighbours


@dataclass(frozen=True)
class Precomputed:
    given: Input

    def graph(self, run: RunControl) -> Graph:
        try:
            return Graph(self.given, **run)
        except InputError:
            graph = symmetrize(self.given, **run)  # It raises again for any fault but asymmetry.
        warnings.warn("The affinity matrix is not symmetric, and was averaged.", stacklevel=3)
        return graph

    def matrix(self, run: RunControl) -> MatrixLike:
        is_graph = isinstance(self.given.data, _core.Graph)
        return adjacency_matrix(self.given) if is_graph else self.given.data


@dataclass(frozen=True)
class Connectivity:
    """1 where two points list each other among their neighbours, and 1/2 where one does."""

    points: Input
    metric: Metric
    n_neighbors: int

    @property
    def lists_self(self) -> bool:
        """A point is its own first neighbour, unless a sparse table of distances leaves it out."""
        table = self.points.data
        if self.metric != "precomputed" or not sparse.issparse(table):
            return True
        return 0 in table.indices[: table.indptr[1]]

    @property
    def others(self) -> int:
        count = self.n_neighbors - self.lists_self
        if not 0 < count < self.points.size:
            raise InputError(
                f"n_neighbors is {self.n_neighbors}, which joins each of {self.points.size} "
                f"samples to {count} others"
            )
        return count

    def graph(self, run: RunControl) -> Graph:
        found = nearest_neighbours(self.points, self.others, metric=self.metric, **run)
        size, count = found.indices.shape
        is_known = np.isfinite(found.distances).ravel().astype(np.float32)
        arrays = is_known, found.indices.ravel(), count * np.arange(size + 1)
        listed = sparse.csr_array(arrays, shape=(size, size))
        return symmetrize(Input(listed, self.points.names), **run)

    def matrix(self, run: RunControl) -> MatrixLike:
        loops = self.lists_self * sparse.eye_array(self.points.size)
        return sparse.csr_matrix(adjacency_matrix(self.graph(run)) + loops)


def kernel_of(
    points: Input, kernel: str | Callable[..., float], **parameters: object
) -> Precomputed:
    matrix = pairwise_kernels(points.data, metric=kernel, filter_params=True, **parameters)
    return Precomputed(Input(as_matrix(matrix, "the kernel"), points.names))


def as_distances(table: MatrixLike) -> MatrixLike:
    """`kneighbors_graph` gives 1 for each neighbour by default, even for the point itself."""
    if not sparse.issparse(table) or (table.data != 1).any():
        return table
    entries = table.tocoo(copy=True)
    entries.data[entries.row == entries.col] = 0
    return entries


Affinity = Precomputed | Connectivity
