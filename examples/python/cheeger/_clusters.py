"""Clusters of graphs and of points."""

from collections.abc import Mapping
from typing import Any, TypeVar, Unpack

from . import _core
from ._inputs import (
    GraphLike,
    Input,
    Integers,
    LabelsLike,
    MatrixLike,
    as_doubles,
    as_graph,
    as_points,
)
from ._options import (
    ClusteringOptions,
    JoinOptions,
    KMeansOptions,
    LabelledPointOptions,
    PointOptions,
    RefineOptions,
    RunControl,
    SearchOptions,
    keywords,
    takes,
)
from ._results import Clustering, Confidence, KMeans, Level, PointClustering, RefinedClusters

AnyClustering = TypeVar("AnyClustering", bound=Clustering)


def clustering_of(
    kind: type[AnyClustering], fields: dict[str, Any], given: Input, options: Mapping[str, Any]
) -> AnyClustering:
    metric = options.get("metric") or "automatic" if kind is PointClustering else None
    fields["levels"] = [Level(_input=given, _metric=metric, **level) for level in fields["levels"]]
    regularization = options.get("regularization")
    return kind(_input=given, _metric=metric, _given_regularization=regularization, **fields)


@takes(ClusteringOptions)
def spectral_clustering(
    graph: GraphLike,
    k: int | None = None,
    *,
    min_k: int | None = None,
    max_k: int | None = None,
    **options: Unpack[ClusteringOptions],
) -> Clustering:
    """k clusters of a graph. Without k it chooses, from `min_k` to `max_k`, and may find 1."""
    given = as_graph(graph)
    fields = _core.spectral_clustering(
        given.data, k=k, min_k=min_k, max_k=max_k, **keywords(options)
    )
    return clustering_of(Clustering, fields, given, options)


@takes(JoinOptions, SearchOptions, ClusteringOptions)
def cluster_points(
    points: MatrixLike,
    k: int | None = None,
    *,
    min_k: int | None = None,
    max_k: int | None = None,
    **options: Unpack[PointOptions],
) -> PointClustering:
    """k clusters of the rows of a table, by their neighbour graph. Without k it chooses.

    Equal rows share a label. Columns are not rescaled, so standardize them if their units differ.
    """
    given = as_points(points)
    fields = _core.cluster_points(given.data, k=k, min_k=min_k, max_k=max_k, **keywords(options))
    return clustering_of(PointClustering, fields, given, options)


@takes(ClusteringOptions)
def cluster_embedding(
    graph: GraphLike, embedding: MatrixLike, k: int, **options: Unpack[ClusteringOptions]
) -> Clustering:
    """Rounds your own embedding, with a row for each node, to k clusters, and refines them."""
    given = as_graph(graph)
    rows = as_doubles(embedding, "the embedding", 2)
    fields = _core.cluster_embedding(given.data, rows, k=k, **keywords(options))
    return clustering_of(Clustering, fields, given, options)


@takes(RefineOptions)
def refine_clusters(
    graph: GraphLike, labels: LabelsLike, **options: Unpack[RefineOptions]
) -> RefinedClusters:
    """Moves nodes between the given clusters. It empties none, and never makes them worse."""
    given = as_graph(graph)
    fields = _core.refine_clusters(given.data, given.labels(labels), **keywords(options))
    return RefinedClusters(_input=given, **fields)


@takes()
def label_confidence(
    graph: GraphLike, labels: LabelsLike, **options: Unpack[RunControl]
) -> Confidence:
    """Which nodes are borderline, and where else they could go. Labels are whole numbers."""
    given = as_graph(graph)
    fields = _core.label_confidence(given.data, given.whole_labels(labels), **keywords(options))
    return Confidence(_input=Input(None, given.names), **fields)


@takes(JoinOptions, SearchOptions)
def point_confidence(
    points: MatrixLike, labels: LabelsLike, **options: Unpack[LabelledPointOptions]
) -> Confidence:
    """`label_confidence` on the neighbour graph of the rows."""
    given = as_points(points)
    fields = _core.point_confidence(given.data, given.whole_labels(labels), **keywords(options))
    return Confidence(_input=Input(None, given.names), **fields)


@takes(KMeansOptions)
def kmeans(points: MatrixLike, k: int, **options: Unpack[KMeansOptions]) -> KMeans:
    """Groups the rows of a table into k clusters of low inertia, none empty."""
    given = as_points(points)
    return KMeans(_input=given, **_core.kmeans(given.data, k=k, **keywords(options)))


@takes()
def pivoted_qr_labels(embedding: MatrixLike, **options: Unpack[RunControl]) -> Integers:
    """One cluster for each column of the lowest eigenvectors, without randomness."""
    return _core.pivoted_qr_labels(as_points(embedding, "the embedding").data, **keywords(options))
