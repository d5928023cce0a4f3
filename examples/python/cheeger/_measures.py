"""A graph's matrices and components, and the scores of sets and labellings.

Nodes go by name if the graph has names. Labels may be any values, in the order of the nodes, in a
mapping or Series by name, or as a list of sets.
"""

from collections.abc import Hashable, Iterable, Mapping
from typing import Unpack

from . import _core
from ._graph import Graph, square_matrix
from ._inputs import Floats, GraphLike, Input, Integers, LabelsLike, MatrixLike, as_graph, as_labels
from ._options import Laplacian, RunControl, keywords, takes
from ._results import Components, Evaluation, Result


@takes()
def symmetrize(
    directed: GraphLike, *, weight: str | None = "weight", **options: Unpack[RunControl]
) -> Graph:
    """The graph of (A + Aᵀ) / 2, for a matrix or NetworkX graph whose direction does not count."""
    given = as_graph(directed, weight, directed=True)
    if isinstance(given.data, _core.Graph):
        return Graph._of(given.data, given.names)
    return Graph._of(_core.symmetrize(given.data, **keywords(options)), given.names)


@takes()
def connected_components(graph: GraphLike, **options: Unpack[RunControl]) -> Components:
    """The components, numbered by first appearance. An isolated node is one."""
    given = as_graph(graph)
    return Components(_input=given, **_core.connected_components(given.data, **keywords(options)))


def degrees(graph: GraphLike) -> Floats:
    """The weight at each node."""
    return _core.degrees(as_graph(graph).data)


def adjacency_matrix(graph: GraphLike) -> MatrixLike:
    """The weights as a `scipy.sparse.csr_array`, with both triangles."""
    return square_matrix(_core.adjacency_matrix(as_graph(graph).data))


def laplacian_matrix(graph: GraphLike, laplacian: Laplacian = "normalized") -> MatrixLike:
    """The "normalized", "combinatorial" or "random_walk" Laplacian, as a `csr_array`."""
    arrays = _core.laplacian_matrix(as_graph(graph).data, laplacian)
    return square_matrix(arrays, symmetric=laplacian != "random_walk")


@takes()
def evaluate(graph: GraphLike, labels: LabelsLike, **options: Unpack[RunControl]) -> Evaluation:
    """Every score of a labelling, whose clusters are numbered by first appearance."""
    given = as_graph(graph)
    numbers = given.labels(labels)
    fields = _core.evaluate(given.data, numbers, **keywords(options))
    return Evaluation(_input=given, _given=numbers.copy(), **fields)


def normalized_cut(graph: GraphLike, labels: LabelsLike) -> float:
    """The sum over the clusters of the weight that leaves each, over its volume."""
    given = as_graph(graph)
    return _core.normalized_cut(given.data, given.labels(labels))


def modularity(graph: GraphLike, labels: LabelsLike) -> float:
    """The share of the weight within clusters, less the share expected from the degrees."""
    given = as_graph(graph)
    return _core.modularity(given.data, given.labels(labels))


def cut_size(graph: GraphLike, nodes: Iterable[Hashable]) -> float:
    """The weight that leaves the nodes."""
    given = as_graph(graph)
    return _core.cut_size(given.data, given.nodes(nodes))


def volume(graph: GraphLike, nodes: Iterable[Hashable]) -> float:
    """The sum of the nodes' degrees."""
    given = as_graph(graph)
    return _core.volume(given.data, given.nodes(nodes))


def conductance(graph: GraphLike, nodes: Iterable[Hashable]) -> float:
    """The weight that leaves the nodes, over the volume of the smaller side."""
    given = as_graph(graph)
    return _core.conductance(given.data, given.nodes(nodes))


def sparsity(graph: GraphLike, nodes: Iterable[Hashable]) -> float:
    """The weight that leaves the nodes, over the number of nodes on the smaller side."""
    given = as_graph(graph)
    return _core.sparsity(given.data, given.nodes(nodes))


def in_one_order(a: LabelsLike, b: LabelsLike) -> tuple[Integers, Integers]:
    for labels in (a, b):
        if isinstance(labels, Result):
            return labels._input.labels(a), labels._input.labels(b)
    if isinstance(a, Mapping) and isinstance(b, Mapping) and len(a) == len(b):
        return as_labels(list(a.values())), Input(None, list(a)).labels(b)
    return as_labels(a), as_labels(b)


def adjusted_rand_index(a: LabelsLike, b: LabelsLike) -> float:
    """The agreement of two labellings on pairs: 1 if they are the same, and about 0 by chance."""
    return _core.adjusted_rand_index(*in_one_order(a, b))


def adjusted_mutual_information(a: LabelsLike, b: LabelsLike) -> float:
    """Their mutual information on the same scale, as scikit-learn defines it."""
    return _core.adjusted_mutual_information(*in_one_order(a, b))
