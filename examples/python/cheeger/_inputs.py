"""Arrays, frames, sparse matrices and NetworkX graphs, as the compiled module takes them."""

from __future__ import annotations

import sys
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence, Set, ValuesView
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from . import _core
from ._core import InputError, LimitError

Floats: TypeAlias = NDArray[np.float64]
Integers: TypeAlias = NDArray[np.int32]
Names: TypeAlias = Sequence[Hashable]

# SciPy, pandas and NetworkX ship no types, so these only say what is meant.
MatrixLike: TypeAlias = Any  # An array, a SciPy sparse matrix or a frame.
GraphLike: TypeAlias = Any  # Such a matrix, a Graph, a frame of edges or a NetworkX graph.
LabelsLike: TypeAlias = Any  # A label for each node, a mapping, a list of sets or a result.

COMPRESSED = {"csr": sparse.csr_array, "csc": sparse.csc_array}


def is_from(value: object, module: str, name: str) -> bool:
    """Like isinstance, but it imports nothing: no value comes from a module that is not loaded."""
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def is_frame(value: object) -> bool:
    return is_from(value, "pandas", "DataFrame")


def is_network(value: object) -> bool:
    return is_from(value, "networkx", "Graph")


def real_type(dtype: np.dtype[Any], what: str) -> type[np.floating[Any]]:
    if dtype.kind in "cmMV":
        raise InputError(f"{what} must hold real numbers, and not {dtype}")
    is_single = dtype.kind == "f" and dtype.itemsize <= 4
    return np.float32 if is_single else np.float64


def as_reals(values: ArrayLike, what: str) -> NDArray[Any]:
    """An array of float32 or float64, which is `values` itself if Eigen can map it."""
    if is_from(values, "numpy.ma", "MaskedArray") and np.ma.is_masked(values):
        raise InputError(f"{what} has masked entries")
    try:
        array = np.asarray(values)
        array = array.astype(real_type(array.dtype, what), copy=False)
    except InputError:
        raise
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{what} must hold only numbers: {error}") from None
    if not array.flags.aligned or min(array.strides, default=0) < 0:
        return array.copy()
    return array


def as_doubles(values: ArrayLike, what: str, dimensions: int) -> Floats:
    array = as_reals(values, what)
    if array.ndim != dimensions:
        shape = "one-dimensional" if dimensions == 1 else "two-dimensional"
        raise InputError(f"{what} must be {shape}, and has the shape {array.shape}")
    return array.astype(np.float64, copy=False)


def as_compressed(matrix: MatrixLike, what: str) -> MatrixLike:
    if matrix.format not in COMPRESSED:
        matrix = matrix.tocsr()
    arrays = matrix.data, matrix.indices, matrix.indptr
    real = real_type(matrix.dtype, what)
    whole = np.int32 if matrix.indices.dtype == matrix.indptr.dtype == np.int32 else np.int64
    types = real, whole, whole
    if all(a.dtype == t and a.flags.c_contiguous for a, t in zip(arrays, types, strict=True)):
        return matrix
    # The constructors would check the arrays in SciPy's words, or choose types of their own.
    converted = COMPRESSED[matrix.format](matrix.shape, dtype=real)
    converted.data, converted.indices, converted.indptr = map(np.ascontiguousarray, arrays, types)
    return converted


def as_matrix(values: MatrixLike, what: str) -> MatrixLike:
    """A two-dimensional array, or compressed rows or columns, of float32 or float64."""
    if is_frame(values) and len(values.columns) > 0 and hasattr(values, "sparse"):
        values = values.sparse.to_coo() if is_zero_filled(values) else values.sparse.to_dense()
    is_sparse = sparse.issparse(values)
    matrix = values if is_sparse else as_reals(values, what)
    if matrix.ndim != 2:
        raise InputError(f"{what} must be two-dimensional, and has the shape {matrix.shape}")
    return as_compressed(matrix, what) if is_sparse else matrix


def is_zero_filled(sparse_frame: MatrixLike) -> bool:
    return all(dtype.fill_value == 0 for dtype in sparse_frame.dtypes)


@dataclass(frozen=True, eq=False)
class Input:
    """A graph, a matrix or points for the compiled module, and what the caller calls the rows."""

    data: Any
    names: Names | None = None

    @property
    def size(self) -> int:
        return int(self.data.nodes if isinstance(self.data, _core.Graph) else self.data.shape[0])

    @cached_property
    def _positions(self) -> dict[Hashable, int]:
        assert self.names is not None
        positions = {name: position for position, name in enumerate(self.names)}
        if len(positions) < len(self.names):
            raise InputError("two nodes have the same name, so names cannot say which is meant")
        return positions

    def position_of(self, name: Hashable) -> int:
        # A file's names are text, and 7 should find "7".
        for key in (name, str(name)):
            if isinstance(key, Hashable) and key in self._positions:
                return self._positions[key]
        raise InputError(f"no node is called {name!r}")

    def names_of(self, positions: Integers) -> Integers | list[Hashable]:
        if self.names is None:
            return positions
        return [self.names[position] for position in positions.tolist()]

    def nodes(self, nodes: Iterable[Hashable]) -> Integers:
        """The positions of nodes that come by name, by number if they have none, or as a mask."""
        if isinstance(nodes, str) or not isinstance(nodes, Iterable):
            raise InputError(f"the nodes must be a collection, such as [{nodes!r}]")
        if getattr(nodes, "dtype", None) == np.bool_:
            mask = np.asarray(self.in_order(nodes))
            if mask.shape != (self.size,):
                raise InputError(f"the mask has the shape {mask.shape}, for {self.size} nodes")
            return np.flatnonzero(mask).astype(np.int32)
        if self.names is not None:
            return np.fromiter(map(self.position_of, nodes), np.int32)
        numbers = np.asarray(nodes if hasattr(nodes, "dtype") else list(nodes))
        if numbers.size > 0 and (numbers.ndim != 1 or numbers.dtype.kind not in "iu"):
            raise InputError("the graph has no names, so nodes must be whole numbers from 0")
        if not fits_int32(numbers):
            raise InputError(f"a node is outside 0 to {self.size - 1}")
        return np.ascontiguousarray(numbers.ravel(), np.int32)

    def in_order(self, values: LabelsLike) -> LabelsLike:
        """A value for each node. Those of a mapping or a Series are matched by name."""
        if is_from(values, "pandas", "Series"):
            if self.names is None or list(values.index) == list(self.names):
                return values.to_numpy()
            if row_names(values) is None and set(values.index) != set(self.names):
                return values.to_numpy()
            values = values.to_dict()
        if not isinstance(values, Mapping):
            return values
        names = range(self.size) if self.names is None else self.names
        missing = [name for name in names if name not in values]
        if missing:
            raise InputError(f"node {missing[0]!r} has no label or weight")
        return [values[name] for name in names]

    def _label_array(self, labels: LabelsLike) -> NDArray[Any]:
        if isinstance(labels, Iterator | ValuesView):
            labels = list(labels)
        if isinstance(labels, Sequence) and len(labels) > 0 and isinstance(labels[0], Set | list):
            return self._labels_of_sets(labels)
        return label_array(self.in_order(labels))

    def labels(self, labels: LabelsLike) -> Integers:
        return as_labels(self._label_array(labels))

    def whole_labels(self, labels: LabelsLike) -> Integers:
        """For a call that gives labels back, where numbers in place of names would mislead."""
        array = self._label_array(labels)
        if array.dtype.kind not in "biu" or not fits_int32(array):
            raise InputError("these labels must be whole numbers, such as a column's cat.codes")
        return as_labels(array)

    def _labels_of_sets(self, clusters: Sequence[Set[Hashable]]) -> Integers:
        members = self.nodes(list(chain.from_iterable(clusters)))
        order = np.argsort(members)
        if not np.array_equal(members[order], np.arange(self.size)):
            raise InputError("the sets must hold each node exactly once")
        return np.repeat(np.arange(len(clusters), dtype=np.int32), list(map(len, clusters)))[order]


class Holder:
    """What a reader or a builder returns, and another call takes as it is."""

    _input: Input


def held(value: Input | Holder) -> Input:
    return value if isinstance(value, Input) else value._input


def held_matrix(value: Input | Holder, what: str) -> Input:
    if isinstance(held(value).data, _core.Graph):
        raise InputError(f"{what} cannot be a Graph")
    return held(value)


def fits_int32(numbers: NDArray[Any]) -> bool:
    if numbers.size == 0 or np.can_cast(numbers.dtype, np.int32):
        return True
    limits = np.iinfo(np.int32)
    return bool(limits.min <= numbers.min() and numbers.max() <= limits.max)


def numbered(values: Iterable[Hashable], numbers: dict[Hashable, int]) -> NDArray[np.int64]:
    """The number of each value. A new one gets the next, and is added to `numbers`."""
    return np.fromiter((numbers.setdefault(value, len(numbers)) for value in values), np.int64)


def require_present(values: Iterable[Hashable], what: str) -> None:
    pandas_missing = getattr(sys.modules.get("pandas"), "NA", None)
    if any(value is None or value is pandas_missing or value != value for value in values):
        raise InputError(f"{what} is missing or NaN")


def label_array(labels: LabelsLike) -> NDArray[Any]:
    """The labels themselves, or those of a result."""
    array = np.asarray(getattr(labels, "labels", labels))
    if array.ndim != 1:
        raise InputError(f"labels must be one-dimensional, and these have the shape {array.shape}")
    return array


def as_labels(labels: LabelsLike) -> Integers:
    """Whole numbers that are equal where the labels are."""
    array = label_array(labels)
    if array.dtype.kind in "biu" and fits_int32(array):
        return np.ascontiguousarray(array, np.int32)
    distinct: dict[Hashable, int] = {}
    numbers = numbered(array.tolist(), distinct)
    require_present(distinct, "a label")
    return numbers.astype(np.int32)


def row_names(frame: MatrixLike) -> Names | None:
    index = frame.index
    is_unnamed = is_from(index, "pandas", "RangeIndex") and (index.start, index.step) == (0, 1)
    return None if is_unnamed else index


def as_sparse_rows(matrix: MatrixLike) -> MatrixLike:
    """Compressed rows of float64, with int32 columns that rise."""
    try:
        # A new object over the same arrays, which SciPy's checks may then change.
        rows = COMPRESSED[matrix.format](
            (matrix.data, matrix.indices, matrix.indptr), shape=matrix.shape
        )
        rows.check_format(full_check=True)
    except ValueError as error:
        raise InputError(f"the sparse matrix is damaged: {error}") from None
    rows = rows.tocsr()
    if not rows.has_canonical_format:
        rows = rows.copy()
        rows.sum_duplicates()
    if max(rows.nnz, *rows.shape) > np.iinfo(np.int32).max:
        raise LimitError("sparse points must have fewer than 2³¹ rows, columns and entries")
    rows.data = rows.data.astype(np.float64, copy=False)
    rows.indices = rows.indices.astype(np.int32, copy=False)
    rows.indptr = rows.indptr.astype(np.int32, copy=False)
    return rows


def as_points(points: MatrixLike, what: str = "the table of points") -> Input:
    if isinstance(points, Input | Holder):
        return held_matrix(points, what)
    matrix = as_matrix(points, what)
    table = as_sparse_rows(matrix) if sparse.issparse(matrix) else matrix
    return Input(table, row_names(points) if is_frame(points) else None)


def as_square(matrix: MatrixLike, what: str) -> Input:
    """A matrix whose rows and columns are the same things. A frame's are matched by name."""
    if isinstance(matrix, Input | Holder):
        return held_matrix(matrix, what)
    if not is_frame(matrix):
        return Input(as_matrix(matrix, what))
    rows, columns = matrix.index, matrix.columns
    names = row_names(matrix)
    if len(rows) == len(columns) and not rows.equals(columns):
        # read_csv makes numbers of the names in the index, and text of those in the header.
        place = {str(name): position for position, name in enumerate(columns)}
        if len(place) == len(rows) and place.keys() == set(map(str, rows)):
            matrix = matrix.iloc[:, [place[str(name)] for name in rows]]
        elif names is None:
            names = row_names(matrix.iloc[:0].T)
        elif row_names(matrix.iloc[:0].T) is not None:
            raise InputError(f"the rows and the columns of {what} have different names")
    return Input(as_matrix(matrix, what), names)


def edge_input(
    sources: Iterable[Hashable], targets: Iterable[Hashable], weights: ArrayLike | None
) -> Input:
    ends = [side.tolist() if hasattr(side, "tolist") else list(side) for side in (sources, targets)]
    if len(ends[0]) != len(ends[1]):
        raise InputError(f"there are {len(ends[0])} sources and {len(ends[1])} targets")
    names: dict[Hashable, int] = {}
    numbers = numbered(chain.from_iterable(zip(*ends, strict=True)), names)
    require_present(names, "an end of an edge")
    amounts = np.ones(len(ends[0])) if weights is None else as_doubles(weights, "the weights", 1)
    return Input(
        _core.graph_of_edges(len(names), numbers[::2], numbers[1::2], amounts), list(names)
    )


def network_input(network: GraphLike, weight: str | None) -> Input:
    """The adjacency matrix. NetworkX's own conversion takes several times as long."""
    position = {name: number for number, name in enumerate(network)}
    adjacency = dict(network.adjacency())
    rows = [adjacency[name] for name in position]
    edges = chain.from_iterable(row.values() for row in rows)
    if network.is_multigraph():
        parallel = ([edge.get(weight, 1) for edge in group.values()] for group in edges)
        weights = [as_reals(group, "the weights").sum() for group in parallel]
    else:
        weights = [edge.get(weight, 1) for edge in edges]
    targets = np.fromiter(map(position.__getitem__, chain.from_iterable(rows)), np.int64)
    starts = np.cumsum([0, *map(len, rows)])
    arrays = as_doubles(weights, "the weights", 1), targets, starts
    return Input(sparse.csr_array(arrays, shape=(len(rows), len(rows))), list(position))


def as_graph(graph: GraphLike, weight: str | None = "weight", directed: bool = False) -> Input:
    if isinstance(graph, Input | Holder):
        return held(graph)
    if is_network(graph):
        if graph.is_directed() and not directed:
            raise InputError("the graph is directed; symmetrize(graph) ignores the direction")
        return network_input(graph, weight)
    if is_edge_frame(graph):
        return edge_input(graph["source"], graph["target"], graph.get(weight))
    if is_frame(graph) and graph.shape[0] != graph.shape[1]:
        raise InputError(
            "a frame must be a square adjacency matrix, or have the columns source and target; "
            "Graph.from_edges takes other columns, and cluster_points takes points"
        )
    return as_square(graph, "the adjacency matrix")


def is_edge_frame(value: MatrixLike) -> bool:
    return is_frame(value) and all(
        end in value.columns and end not in value.index for end in ("source", "target")
    )
