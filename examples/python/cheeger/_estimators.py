"""SpectralClustering and SpectralEmbedding, with scikit-learn's parameters."""

import math
import warnings
from collections.abc import Callable, Collection
from copy import deepcopy
from numbers import Integral, Real
from typing import Any, Self, TypeAlias

import numpy as np
from joblib import effective_n_jobs
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics.pairwise import kernel_metrics
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from ._affinities import Affinity, Connectivity, Precomputed, as_distances, kernel_of
from ._clusters import cluster_embedding, cluster_points, spectral_clustering
from ._core import InputError
from ._graph import Graph
from ._inputs import (
    GraphLike,
    Input,
    Integers,
    MatrixLike,
    as_graph,
    as_points,
    as_square,
    is_frame,
    is_network,
    row_names,
)
from ._measures import connected_components
from ._options import ClusteringOptions, Metric, RunControl
from ._points import PointModel
from ._results import Clustering, GraphFile, NeighbourGraph
from ._spectra import laplacian_spectrum, spectral_embedding

RandomState: TypeAlias = int | np.random.RandomState | None

PRECOMPUTED = ("precomputed", "precomputed_nearest_neighbors")
# The affinities that join each point to its neighbours, and how each measures distance.
NEIGHBOUR_METRICS: dict[str, Metric] = {
    "auto": "automatic",
    "nearest_neighbors": "euclidean",
    "precomputed_nearest_neighbors": "precomputed",
}
USUAL_NEIGHBOURS = 10  # scikit-learn's default for clustering.


def is_graph(value: object) -> bool:
    return is_network(value) or isinstance(value, Graph | GraphFile | NeighbourGraph)


def warn_unless(converged: bool) -> None:
    if not converged:
        warnings.warn("The eigensolver did not converge.", ConvergenceWarning, stacklevel=3)


class SpectralEstimator(BaseEstimator):  # type: ignore[misc]
    """The parameters and the input that both estimators take."""

    affinity: str | Callable[..., Any]
    eigen_solver: str | None
    eigen_tol: float | str
    gamma: float | None
    n_jobs: int | None
    n_neighbors: int | None
    random_state: RandomState
    _affinity: Affinity
    _run: RunControl

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.pairwise = tags.input_tags.positive_only = self.affinity in PRECOMPUTED
        return tags

    def _require(
        self, name: str, kind: type | None, least: float = 0, others: Collection[str | None] = ()
    ) -> None:
        """A parameter must be a number of that kind and at least `least`, or one of the others."""
        value = getattr(self, name)
        if isinstance(value, str | None):
            if value in others:
                return
        elif kind is not None and isinstance(value, kind) and least <= value < math.inf:  # type: ignore[operator]
            return
        allowed = [repr(other) for other in others]
        if kind is not None:
            number = "a whole number" if kind is Integral else "a number"
            allowed.insert(0, number + (f" from {least}" if least > -math.inf else ""))
        raise InputError(f"{name} is {value!r}; it must be {' or '.join(allowed)}")

    def _check_parameters(self, affinities: Collection[str]) -> None:
        if not callable(self.affinity):
            self._require("affinity", None, others=affinities)
        self._require("eigen_solver", None, others=[None, "arpack", "lobpcg", "amg"])
        self._require("eigen_tol", Real, 0, ["auto"])
        self._require("gamma", Real, 0, [None])
        self._require("n_jobs", Integral, -math.inf, [None])
        self._require("n_neighbors", Integral, 1, [None])

    def _run_control(self) -> RunControl:
        seed = self.random_state
        if not isinstance(seed, Integral):
            seed = check_random_state(seed).randint(np.iinfo(np.int32).max)
        elif seed < 0:
            raise InputError(f"random_state is {seed}; it must be 0 or more")
        return {"seed": int(seed), "threads": effective_n_jobs(self.n_jobs)}

    def _checked(self, X: GraphLike, reset: bool) -> MatrixLike:
        return validate_data(
            self,
            X,
            reset=reset,
            accept_sparse=["csr", "csc"],
            dtype=[np.float64, np.float32],
            ensure_non_negative=self.affinity in PRECOMPUTED,
            ensure_min_samples=2 if reset else 1,
        )

    def _training_input(self, X: GraphLike) -> Input:
        """Points are copied, since later calls read them and the caller may reuse the array."""
        if is_graph(X):
            if self.affinity not in ("auto", "precomputed"):
                raise InputError('a graph needs affinity="precomputed"')
            given = as_graph(X, directed=True)
            self._checked(sparse.csr_array((given.size, given.size)), reset=True)
            return given
        table = self._checked(X, reset=True)
        if self.affinity == "precomputed":
            return as_square(X if is_frame(X) else table, "the affinity matrix")
        points = as_points(as_distances(table) if self.affinity in PRECOMPUTED else deepcopy(table))
        return Input(points.data, row_names(X) if is_frame(X) else None)

    @property
    def affinity_matrix_(self) -> MatrixLike:
        check_is_fitted(self)
        return self._affinity.matrix(self._run)


class SpectralClustering(ClusterMixin, SpectralEstimator):  # type: ignore[misc]
    """Spectral clustering, in place of `sklearn.cluster.SpectralClustering`.

    A parameter that is set means what it means there. `n_clusters`, `affinity` and `n_neighbors`
    are chosen from the data if they are left out.

    Parameters
    ----------
    n_clusters : int, None or "auto", default=None
        The number of clusters. If it is not a number it is chosen, and may be 1.
    affinity : str or callable, default="auto"
        "nearest_neighbors", "rbf", "precomputed", "precomputed_nearest_neighbors", or any kernel of
        `sklearn.metrics.pairwise_kernels`. "auto" is "rbf" if `gamma` is set, "precomputed" for a
        NetworkX graph or a `Graph`, and otherwise a neighbour graph, as in `cluster_points`.
    n_neighbors : int, default=None
        The neighbours of each point, itself included.
    gamma : float, default=None
        The kernel's coefficient. None is 1.
    degree, coef0, kernel_params
        For the kernels that take them.
    n_components : int, default=None
        The number of eigenvectors, if it is not `n_clusters`.
    assign_labels : {"kmeans", "cluster_qr", "discretize"}, default="kmeans"
        The last two both rotate the eigenvectors onto the clusters, by pivoted QR.
    random_state : int, RandomState or None, default=None
        An int is the library's seed, and gives the same labels for any `n_jobs`.
    n_jobs : int, default=None
        The number of threads. None is 1, unless in a `joblib.parallel_config`; -1 is every core.
    verbose : bool or int, default=False
        Print the progress to standard error.
    eigen_solver, eigen_tol, n_init
        Checked but not used: the library chooses its solver, precision and starts.

    Attributes
    ----------
    labels_ : ndarray of shape (n_samples,)
        From 0, numbered by first appearance.
    n_clusters_ : int
        The number of clusters.
    clustering_ : Clustering
        The scores, the verdict, the names of the rows and the picture.
    affinity_matrix_ : array or sparse matrix of shape (n_samples, n_samples)
        For neighbours it is scikit-learn's matrix of 1 and 1/2, made on request, whereas the
        clustering weighs each edge by its length.
    n_features_in_, feature_names_in_
        As in scikit-learn.
    """

    def __init__(
        self,
        n_clusters: int | str | None = None,
        *,
        eigen_solver: str | None = None,
        n_components: int | None = None,
        random_state: RandomState = None,
        n_init: int = 10,
        gamma: float | None = None,
        affinity: str | Callable[..., Any] = "auto",
        n_neighbors: int | None = None,
        eigen_tol: float | str = "auto",
        assign_labels: str = "kmeans",
        degree: float = 3,
        coef0: float = 1,
        kernel_params: dict[str, Any] | None = None,
        n_jobs: int | None = None,
        verbose: bool | int = False,
    ) -> None:
        self.n_clusters = n_clusters
        self.eigen_solver = eigen_solver
        self.n_components = n_components
        self.random_state = random_state
        self.n_init = n_init
        self.gamma = gamma
        self.affinity = affinity
        self.n_neighbors = n_neighbors
        self.eigen_tol = eigen_tol
        self.assign_labels = assign_labels
        self.degree = degree
        self.coef0 = coef0
        self.kernel_params = kernel_params
        self.n_jobs = n_jobs
        self.verbose = verbose

    def _check_all_parameters(self) -> None:
        self._check_parameters([*NEIGHBOUR_METRICS, "precomputed", *kernel_metrics()])
        self._require("n_clusters", Integral, 1, [None, "auto"])
        self._require("n_components", Integral, 1, [None])
        self._require("n_init", Integral, 1)
        self._require("assign_labels", None, others=["kmeans", "cluster_qr", "discretize"])
        self._require("degree", Real, 0)
        self._require("coef0", Real, -math.inf)
        if self.n_components is not None and isinstance(self.n_clusters, str | None):
            raise InputError("n_components needs a number for n_clusters")

    def _affinity_of(self, X: GraphLike, given: Input) -> Affinity:
        if self.affinity == "precomputed" or is_graph(X):
            return Precomputed(given)
        kind = "rbf" if self.affinity == "auto" and self.gamma is not None else self.affinity
        if isinstance(kind, str) and kind in NEIGHBOUR_METRICS:
            count = self.n_neighbors or min(USUAL_NEIGHBOURS, given.size)
            return Connectivity(given, NEIGHBOUR_METRICS[kind], count)
        parameters = dict(self.kernel_params or {})
        if not callable(kind):
            gamma = 1 if self.gamma is None else self.gamma
            parameters.update(gamma=gamma, degree=self.degree, coef0=self.coef0)
        # In float32, a kernel's tail would soon be 0.
        doubles = Input(given.data.astype(np.float64, copy=False), given.names)
        return kernel_of(doubles, kind, **parameters)

    def fit(self, X: GraphLike, y: object = None) -> Self:
        """Clusters the rows of X: points, or the affinities or distances between them."""
        self._check_all_parameters()
        given = self._training_input(X)
        affinity = self._affinity_of(X, given)
        run = self._run_control()
        k = None if isinstance(self.n_clusters, str) else self.n_clusters
        options: ClusteringOptions = {
            "rounding": "kmeans" if self.assign_labels == "kmeans" else "pivoted_qr",
            "seed": run["seed"],
            "threads": run["threads"],
            "progress": bool(self.verbose),
        }
        metric: Metric = "euclidean"
        neighbours = 0
        if isinstance(affinity, Connectivity):
            metric = affinity.metric
            neighbours = 0 if self.n_neighbors is None else affinity.others

        clustering: Clustering
        if k is not None and self.n_components is not None and self.n_components != k:
            graph = affinity.graph(run)
            rows = spectral_embedding(graph, self.n_components, **run).coordinates
            clustering = cluster_embedding(graph, rows, k, **options)
        elif isinstance(affinity, Connectivity):
            clustering = cluster_points(given, k, metric=metric, neighbours=neighbours, **options)
        else:
            clustering = spectral_clustering(affinity.graph(run), k, **options)
        warn_unless(clustering.converged)

        self._affinity, self._run = affinity, run
        self._model = None
        if self.affinity != "precomputed" and not is_graph(X):
            self._model = PointModel._unchecked(
                given, clustering.labels, {"metric": metric, "neighbours": neighbours, **run}
            )
        self.clustering_ = clustering
        self.labels_ = clustering.labels
        self.n_clusters_ = clustering.k
        return self

    def predict(self, X: MatrixLike, max_novelty: float = math.inf) -> Integers:
        """For each new point, the cluster with the most weight among its neighbours.

        A point whose novelty passes `max_novelty` gets -1; at 1, that is one which lies outside
        every cluster. With a precomputed affinity, each row holds a new point's affinities or
        distances to the fitted points, and one that has no affinity to any gets -1.
        """
        check_is_fitted(self)
        table = self._checked(X, reset=False)
        if self._model is not None:
            threads = effective_n_jobs(self.n_jobs)
            return self._model.predict(table, max_novelty=max_novelty, threads=threads).labels
        members = sparse.eye_array(self.n_clusters_, format="csr")[self.labels_]
        weights = sparse.csr_array(table @ members)
        labels = np.where(weights.sum(axis=1) > 0, weights.argmax(axis=1), -1)
        return labels.astype(np.int32)


class SpectralEmbedding(SpectralEstimator):
    """Laplacian eigenmaps, in place of `sklearn.manifold.SpectralEmbedding`.

    The parameters, their defaults and the coordinates are scikit-learn's.

    Parameters
    ----------
    n_components : int, default=2
        The number of coordinates.
    affinity : str or callable, default="nearest_neighbors"
        Or "rbf", "precomputed", "precomputed_nearest_neighbors", or a function from the points to
        their affinity matrix. "precomputed" also takes a NetworkX graph or a `Graph`.
    gamma : float, default=None
        For "rbf". None is 1 / n_features.
    n_neighbors : int, default=None
        The neighbours of each point, itself included. None is a tenth of the samples, and at least
        2. That is far too many for a large table.
    eigen_tol : float or "auto", default="auto"
        The precision of the eigenvectors: 1e-3 for "auto" or more, and 1e-6 at best.
    random_state : int, RandomState or None, default=None
        An int is the library's seed.
    n_jobs : int, default=None
        The number of threads. None is 1, unless in a `joblib.parallel_config`; -1 is every core.
    eigen_solver
        Checked but not used: the library chooses its solver.

    Attributes
    ----------
    embedding_ : ndarray of shape (n_samples, n_components)
    affinity_matrix_ : array or sparse matrix of shape (n_samples, n_samples)
    n_neighbors_, gamma_, n_features_in_, feature_names_in_
        As in scikit-learn.
    """

    def __init__(
        self,
        n_components: int = 2,
        *,
        affinity: str | Callable[..., Any] = "nearest_neighbors",
        gamma: float | None = None,
        random_state: RandomState = None,
        eigen_solver: str | None = None,
        eigen_tol: float | str = "auto",
        n_neighbors: int | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_components = n_components
        self.affinity = affinity
        self.gamma = gamma
        self.random_state = random_state
        self.eigen_solver = eigen_solver
        self.eigen_tol = eigen_tol
        self.n_neighbors = n_neighbors
        self.n_jobs = n_jobs

    def _affinity_of(self, given: Input) -> Affinity:
        if callable(self.affinity):
            return Precomputed(as_square(self.affinity(given.data), "the affinity matrix"))
        if self.affinity == "precomputed":
            return Precomputed(given)
        if self.affinity == "rbf":
            self.gamma_ = 1 / given.data.shape[1] if self.gamma is None else self.gamma
            return kernel_of(given, "rbf", gamma=self.gamma_)
        self.n_neighbors_ = self.n_neighbors or max(given.size // 10, 2)
        return Connectivity(given, NEIGHBOUR_METRICS[self.affinity], self.n_neighbors_)

    def _tolerance(self) -> float:
        """An eigenvalue's error is the square of its vector's."""
        finest, usual = 1e-12, 1e-6
        if isinstance(self.eigen_tol, str):
            return usual
        return min(max(self.eigen_tol**2, finest), usual)

    def fit(self, X: GraphLike, y: object = None) -> Self:
        """Embeds the rows of X: points, or the affinities or distances between them."""
        self._check_parameters(["nearest_neighbors", "rbf", *PRECOMPUTED])
        self._require("n_components", Integral, 1)
        given = self._training_input(X)
        if self.n_components >= given.size:
            raise InputError(
                f"n_components is {self.n_components}; it must be below the {given.size} samples"
            )
        affinity = self._affinity_of(given)
        run = self._run_control()
        graph = affinity.graph(run)
        if connected_components(graph, **run).count > 1:
            warnings.warn(
                "Graph is not fully connected: the first coordinates only separate its pieces.",
                stacklevel=2,
            )
        pairs = laplacian_spectrum(
            graph,
            self.n_components + 1,
            laplacian="random_walk",
            tolerance=self._tolerance(),
            **run,
        )
        warn_unless(pairs.converged)
        vectors = pairs.vectors[:, 1:]
        largest = vectors[np.abs(vectors).argmax(axis=0), np.arange(self.n_components)]
        dtype = getattr(given.data, "dtype", np.float64)
        self._affinity, self._run = affinity, run
        self.embedding_: NDArray[Any] = (vectors * np.sign(largest)).astype(dtype, copy=False)
        return self

    def fit_transform(self, X: GraphLike, y: object = None) -> NDArray[Any]:
        """Fits, and returns `embedding_`."""
        return self.fit(X).embedding_
