"""Two-way cuts, local clusters and balanced parts. Nodes go by name if the graph has names."""

from collections.abc import Hashable, Iterable
from typing import Unpack

from . import _core
from ._inputs import GraphLike, as_doubles, as_graph
from ._options import CutOptions, LocalOptions, PartitionOptions, RunControl, keywords, takes
from ._results import Bisections, Cut, LocalCluster, Partition, SweepCut


@takes(CutOptions)
def sweep_cut(graph: GraphLike, **options: Unpack[CutOptions]) -> SweepCut:
    """A cut of low conductance or sparsity, with Cheeger's bounds on the best one."""
    given = as_graph(graph)
    fields = _core.sweep_cut(given.data, **keywords(options))
    return SweepCut(_input=given, _objective=options.get("objective") or "conductance", **fields)


@takes(CutOptions)
def improve_cut(graph: GraphLike, nodes: Iterable[Hashable], **options: Unpack[CutOptions]) -> Cut:
    """A cut near that of `nodes` whose conductance or sparsity is no higher."""
    given = as_graph(graph)
    fields = _core.improve_cut(given.data, given.nodes(nodes), **keywords(options))
    return Cut(_input=given, **fields)


@takes(CutOptions)
def exact_cut(graph: GraphLike, **options: Unpack[CutOptions]) -> Cut:
    """The cut of least conductance or sparsity, in a graph of at most 28 nodes."""
    given = as_graph(graph)
    return Cut(_input=given, **_core.exact_cut(given.data, **keywords(options)))


@takes()
def minimum_cut(graph: GraphLike, **options: Unpack[RunControl]) -> Cut:
    """The cut of least weight."""
    given = as_graph(graph)
    return Cut(_input=given, **_core.minimum_cut(given.data, **keywords(options)))


@takes(CutOptions)
def recursive_bisection(graph: GraphLike, k: int, **options: Unpack[CutOptions]) -> Bisections:
    """k parts of any sizes, from k - 1 sweep cuts."""
    given = as_graph(graph)
    fields = _core.recursive_bisection(given.data, k=k, **keywords(options))
    return Bisections(_input=given, **fields)


@takes(LocalOptions)
def local_cluster(
    graph: GraphLike, seeds: Iterable[Hashable], **options: Unpack[LocalOptions]
) -> LocalCluster:
    """A set of low conductance that holds the seeds. Given a `Graph`, it reads only around them."""
    given = as_graph(graph)
    fields = _core.local_cluster(given.data, given.nodes(seeds), **keywords(options))
    return LocalCluster(_input=given, **fields)


@takes(PartitionOptions)
def partition(graph: GraphLike, k: int, **options: Unpack[PartitionOptions]) -> Partition:
    """k parts of bounded weight, with little weight between them."""
    given = as_graph(graph)
    if (weights := options.get("node_weights")) is not None:
        options["node_weights"] = as_doubles(given.in_order(weights), "node_weights", 1)
    return Partition(_input=given, **_core.partition(given.data, k=k, **keywords(options)))
