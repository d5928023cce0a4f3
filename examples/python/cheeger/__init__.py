"""Spectral clustering and partitioning.

`SpectralClustering` and `SpectralEmbedding` stand in for scikit-learn's. The functions have the
names that they have in C++. A graph is a symmetric NumPy or SciPy matrix, a pandas frame, a
NetworkX graph or a `Graph`, and points are the rows of a matrix or a frame.
"""

from typing import TYPE_CHECKING

from ._clusters import (
    cluster_embedding,
    cluster_points,
    kmeans,
    label_confidence,
    pivoted_qr_labels,
    point_confidence,
    refine_clusters,
    spectral_clustering,
)
from ._core import InputError, LimitError
from ._core import version as _version
from ._cuts import (
    exact_cut,
    improve_cut,
    local_cluster,
    minimum_cut,
    partition,
    recursive_bisection,
    sweep_cut,
)
from ._files import read_graph, read_labels, read_matrix, read_points
from ._graph import Graph
from ._measures import (
    adjacency_matrix,
    adjusted_mutual_information,
    adjusted_rand_index,
    conductance,
    connected_components,
    cut_size,
    degrees,
    evaluate,
    laplacian_matrix,
    modularity,
    normalized_cut,
    sparsity,
    symmetrize,
    volume,
)
from ._points import (
    PointModel,
    gaussian_graph,
    nearest_neighbours,
    neighbour_graph,
    pixel_graph,
    radius_graph,
)
from ._results import (
    Bisections,
    Clustering,
    Components,
    Confidence,
    Cut,
    Eigenpairs,
    Embedding,
    Evaluation,
    GraphFile,
    KMeans,
    LabelFile,
    Level,
    LocalCluster,
    MatrixFile,
    NeighbourGraph,
    Neighbours,
    Partition,
    PointClustering,
    PointFile,
    Prediction,
    RefinedClusters,
    Scores,
    Spectrum,
    SweepCut,
)
from ._spectra import laplacian_spectrum, smallest_eigenpairs, spectral_embedding, spectral_ordering

__version__ = _version
__all__ = [
    "Bisections",
    "Clustering",
    "Components",
    "Confidence",
    "Cut",
    "Eigenpairs",
    "Embedding",
    "Evaluation",
    "Graph",
    "GraphFile",
    "InputError",
    "KMeans",
    "LabelFile",
    "Level",
    "LimitError",
    "LocalCluster",
    "MatrixFile",
    "NeighbourGraph",
    "Neighbours",
    "Partition",
    "PointClustering",
    "PointFile",
    "PointModel",
    "Prediction",
    "RefinedClusters",
    "Scores",
    "SpectralClustering",
    "SpectralEmbedding",
    "Spectrum",
    "SweepCut",
    "adjacency_matrix",
    "adjusted_mutual_information",
    "adjusted_rand_index",
    "cluster_embedding",
    "cluster_points",
    "conductance",
    "connected_components",
    "cut_size",
    "degrees",
    "evaluate",
    "exact_cut",
    "gaussian_graph",
    "improve_cut",
    "kmeans",
    "label_confidence",
    "laplacian_matrix",
    "laplacian_spectrum",
    "local_cluster",
    "minimum_cut",
    "modularity",
    "nearest_neighbours",
    "neighbour_graph",
    "normalized_cut",
    "partition",
    "pivoted_qr_labels",
    "pixel_graph",
    "point_confidence",
    "radius_graph",
    "read_graph",
    "read_labels",
    "read_matrix",
    "read_points",
    "recursive_bisection",
    "refine_clusters",
    "smallest_eigenpairs",
    "sparsity",
    "spectral_clustering",
    "spectral_embedding",
    "spectral_ordering",
    "sweep_cut",
    "symmetrize",
    "volume",
]

if TYPE_CHECKING:
    from ._estimators import SpectralClustering, SpectralEmbedding
else:

    def __getattr__(name: str) -> type:
        """Importing scikit-learn takes a second, so it waits until an estimator is asked for."""
        if name not in __all__:
            raise AttributeError(f"module 'cheeger' has no attribute {name!r}")
        from . import _estimators

        return getattr(_estimators, name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
