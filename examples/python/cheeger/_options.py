"""The keyword options of the calls. Each has the name and the default that it has in C++."""

import inspect
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, TypeAlias, TypedDict, TypeVar

from numpy.typing import ArrayLike

from ._inputs import Floats, LabelsLike, as_doubles

Function = TypeVar("Function", bound=Callable[..., Any])
Laplacian: TypeAlias = Literal["normalized", "combinatorial", "random_walk"]
Metric: TypeAlias = Literal["automatic", "euclidean", "cosine", "precomputed"]


class RunControl(TypedDict, total=False):
    """
    seed=0: For every random choice. The same input and seed give the same result.
    threads=0: 0 takes one for each core. Their count never changes a result.
    progress=None: True prints the stages, and a function gets each stage and its fraction.
    """

    seed: int
    threads: int
    progress: bool | Callable[[str, float], object] | None


class ClusteringOptions(RunControl, total=False):
    """
    min_size=None: The fewest nodes that count as a cluster.
    keep_levels=False: Return nested clusterings, from coarse to fine, as `levels`.
    keep_embedding=False: Return the spectral coordinates as `embedding`.
    stability_trials=0: Cluster again this many times with perturbed weights, for `stability`.
    textbook=False: k-means on the k lowest eigenvectors, and no more.
    refine=True: Move nodes between the clusters while that improves them.
    rounding="kmeans": Or "pivoted_qr".
    regularization=None: The share of the mean degree that is added to each degree.
    drop_first=False: Leave the first eigenvector out.
    scale_rows=None: Scale each row of the embedding to unit length.
    """

    min_size: int | None
    keep_levels: bool
    keep_embedding: bool
    stability_trials: int
    textbook: bool
    refine: bool
    rounding: Literal["kmeans", "pivoted_qr"]
    regularization: float | None
    drop_first: bool
    scale_rows: bool | None


class SearchOptions(TypedDict, total=False):
    """
    metric="automatic": "euclidean", "cosine", or "precomputed" for a square table of distances.
        The default is Euclidean, but cosine for a sparse matrix that is mostly zeros.
    search="automatic": Or "tree", "exact" or "approximate".
    recall=0.98: The share of true neighbours that an approximate search aims for.
    """

    metric: Metric
    search: Literal["automatic", "tree", "exact", "approximate"]
    recall: float


class NeighbourOptions(SearchOptions, RunControl, total=False):
    pass


class JoinOptions(SearchOptions, total=False):
    """
    neighbours=0: How many others each point is joined to. 0 chooses, and mostly takes 15.
    """

    neighbours: int


class PointOptions(JoinOptions, ClusteringOptions, total=False):
    pass


class LabelledPointOptions(JoinOptions, RunControl, total=False):
    pass


class PredictOptions(RunControl, total=False):
    """
    max_novelty=1: Points of greater novelty get the label -1. With infinity, none does.
    """

    max_novelty: float


class AffinityOptions(NeighbourOptions, total=False):
    """
    sigma=None: Points at distance d weigh exp(-d² / 2σ²). None scales each to its neighbours.
    mutual=False: A neighbour graph joins points only if each lists the other.
    """

    sigma: float | None
    mutual: bool


class PixelOptions(RunControl, total=False):
    """
    smoothing=5: Rounds of a 3 × 3 median filter.
    contrast=None: The difference in colour that counts as an edge.
    """

    smoothing: int
    contrast: float | None


class KMeansOptions(RunControl, total=False):
    """
    starts=0: 0 takes up to ten.
    max_iterations=300: For each run of Lloyd's algorithm.
    tolerance=2e-5: Stop once moving the centres gains this share of the inertia.
    """

    starts: int
    max_iterations: int
    tolerance: float


class EmbeddingOptions(RunControl, total=False):
    """
    drop_first=False: Leave the first eigenvector out.
    scale_rows=False: Scale each row to unit length.
    regularization=0: The share of the mean degree that is added to each degree.
    start=None: The vectors of an earlier solve, to start from.
    """

    drop_first: bool
    scale_rows: bool
    regularization: float
    start: ArrayLike | None


class SolverOptions(RunControl, total=False):
    """
    tolerance=1e-6: The relative error allowed in each eigenvalue, from 1e-12.
    engine="automatic": Or "dense", "chebyshev", "multilevel", "shift_invert" or "preconditioned".
    max_iterations=500: When they are used up, `converged` is False.
    start=None: The vectors of an earlier solve, to start from.
    """

    tolerance: float
    engine: Literal[
        "automatic", "dense", "chebyshev", "multilevel", "shift_invert", "preconditioned"
    ]
    max_iterations: int
    start: ArrayLike | None


class SpectrumOptions(SolverOptions, total=False):
    """
    laplacian="normalized": Or "combinatorial" or "random_walk".
    """

    laplacian: Laplacian


class EigenOptions(SolverOptions, total=False):
    """
    preconditioner=None: A LinearOperator or a function of a block, near the matrix's inverse.
    """

    preconditioner: Callable[[Floats], ArrayLike] | None


class CutOptions(RunControl, total=False):
    """
    objective="conductance": Or "sparsity".
    textbook=False: Sweep the Fiedler vector, and do nothing more.
    """

    objective: Literal["conductance", "sparsity"]
    textbook: bool


class LocalOptions(RunControl, total=False):
    """
    max_nodes=20_000: The largest cluster to consider.
    teleport=0.05: The chance that the random walk returns to the seeds at each step.
    """

    max_nodes: int
    teleport: float


class RefineOptions(RunControl, total=False):
    """
    objective="normalized_cut": Or "modularity".
    """

    objective: Literal["normalized_cut", "modularity"]


class PartitionOptions(RunControl, total=False):
    """
    imbalance=0.03: No part weighs more than 1 + imbalance times its share.
    node_weights=None: One for each node, in order or by name.
    shares=None: One for each part: [1, 2, 1] gives part 1 half of the weight.
    connected=False: Each part must be in one piece.
    """

    imbalance: float
    node_weights: LabelsLike
    shares: Sequence[float] | None
    connected: bool


class ReadOptions(RunControl, total=False):
    """
    format="automatic": Or "edge_list", "matrix_market", "metis", "adjacency_table", "gml", "pajek"
        or "graphml".
    separator, decimal, header, comments: A table's layout, which is otherwise found from the file.
    source, target, weight, label: A column, by its name or by its number from 1, as a string.
    unweighted=False: Give every edge the weight 1.
    negative="refuse": Or "drop" or "absolute".
    distances=None: Whether the weights are distances.
    bipartite=False: The two ends of an edge are different kinds of node.
    columns, exclude: The columns that hold coordinates, or do not, such as ["x", "3-9"].
    standardize=False: Bring each coordinate to mean 0 and variance 1.
    keep_sparse=False: Points from Matrix Market that are mostly zeros stay sparse.
    skip_incomplete=False: Leave out each point or edge that lacks a value.
    max_nodes: A larger graph is refused.
    """

    format: Literal[
        "automatic",
        "edge_list",
        "matrix_market",
        "metis",
        "adjacency_table",
        "gml",
        "pajek",
        "graphml",
    ]
    separator: str | None
    decimal: str | None
    header: bool | None
    comments: str | None
    source: str
    target: str
    weight: str
    label: str
    unweighted: bool
    negative: Literal["refuse", "drop", "absolute"]
    distances: bool | None
    bipartite: bool
    columns: Sequence[str]
    exclude: Sequence[str]
    standardize: bool
    keep_sparse: bool
    skip_incomplete: bool
    max_nodes: int


def takes(*groups: type) -> Callable[[Function], Function]:
    """Lists these groups of options, and those of every call, at the end of a docstring."""

    def document(function: Function) -> Function:
        texts = (inspect.cleandoc(group.__doc__ or "") for group in (*groups, RunControl))
        options = "\n".join(texts).replace("\n", "\n    ")
        function.__doc__ = f"{inspect.getdoc(function)}\n\nOptions:\n    {options}"
        return function

    return document


class ProgressPrinter:
    """Prints a line to standard error whenever the stage or its tenth changes."""

    def __init__(self) -> None:
        self._last = ""

    def __call__(self, stage: str, fraction: float) -> None:
        line = f"{stage}: {10 * int(10 * fraction)}%"
        if line != self._last:
            print(line, file=sys.stderr, flush=True)
        self._last = line


def keywords(options: Mapping[str, Any]) -> Mapping[str, Any]:
    """The options as the compiled module takes them."""
    converted = dict(options)
    if isinstance(progress := options.get("progress"), bool):
        converted["progress"] = ProgressPrinter() if progress else None
    if (start := options.get("start")) is not None:
        converted["start"] = as_doubles(start, "start", 2)
    return converted
