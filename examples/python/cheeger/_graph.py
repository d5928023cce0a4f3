"""A graph that is checked once, for many calls."""

from __future__ import annotations

import copyreg
from collections.abc import Callable, Hashable, Iterable
from typing import Any, Unpack

from numpy.typing import ArrayLike
from scipy import sparse

from . import _core
from ._inputs import (
    Floats,
    GraphLike,
    Holder,
    Input,
    Integers,
    MatrixLike,
    Names,
    as_graph,
    edge_input,
)
from ._options import RunControl, keywords, takes
from ._pictures import Drawable, counted


class Graph(Holder, Drawable):
    """An undirected graph with positive weights and no loops.

    Every call that takes a graph makes one of these from its argument, so make it yourself to pay
    for that only once. It never changes, and threads may share it.
    """

    @takes()
    def __init__(
        self, graph: GraphLike, *, weight: str | None = "weight", **options: Unpack[RunControl]
    ) -> None:
        """From a symmetric matrix or one triangle of it, a frame or a NetworkX graph.

        `weight` is the attribute or column that holds the weights of a NetworkX graph or of a frame
        of edges. With None, every edge weighs 1.
        """
        given = as_graph(graph, weight)
        self._input = Input(_core.graph_of_matrix(given.data, **keywords(options)), given.names)

    @classmethod
    def from_edges(
        cls,
        sources: Iterable[Hashable],
        targets: Iterable[Hashable],
        weights: ArrayLike | None = None,
    ) -> Graph:
        """From the names of each edge's two ends. Repeats add up, in either direction."""
        given = edge_input(sources, targets, weights)
        return cls._of(given.data, given.names)

    @classmethod
    def _of(cls, native: _core.Graph, names: Names | None) -> Graph:
        graph = cls.__new__(cls)
        graph._input = Input(native, names)
        return graph

    @property
    def names(self) -> Names | None:
        """What the input calls the nodes, in the order of every result, or None."""
        return self._input.names

    @property
    def nodes(self) -> int:
        """The number of nodes."""
        return self._input.size

    @property
    def edges(self) -> int:
        """The number of edges."""
        return int(self._input.data.edges)

    @property
    def total_weight(self) -> float:
        """The sum of the weights, each edge once."""
        return float(self._input.data.total_weight)

    def __repr__(self) -> str:
        return f"Graph(nodes={self.nodes}, edges={self.edges})"

    def _findings(self) -> dict[str, Any]:
        title = f"{counted(self.nodes, 'node')} and {counted(self.edges, 'edge')}"
        return {"graph": self._input.data, "title": title}


def square_matrix(arrays: tuple[Floats, Integers, Integers], symmetric: bool = True) -> MatrixLike:
    """The compressed columns of a symmetric matrix are its compressed rows too."""
    size = len(arrays[2]) - 1
    kind = sparse.csr_array if symmetric else sparse.csc_array
    return kind(arrays, shape=(size, size)).tocsr()


def rebuild(matrix: MatrixLike) -> _core.Graph:
    return _core.graph_of_matrix(matrix)


def reduce_to_matrix(graph: _core.Graph) -> tuple[Callable[..., _core.Graph], tuple[MatrixLike]]:
    return rebuild, (square_matrix(_core.adjacency_matrix(graph)),)


copyreg.pickle(_core.Graph, reduce_to_matrix)
