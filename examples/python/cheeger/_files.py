"""Readers of graphs, points, matrices and labels. Each finds the format from the file.

A file is a path or an open file, and may be gzipped.
"""

import os
from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property
from typing import IO, Any, TypeAlias, Unpack

from scipy import sparse

from . import _core
from ._core import InputError
from ._graph import Graph, square_matrix
from ._inputs import Floats, Input, MatrixLike, Names
from ._options import ReadOptions, keywords, takes
from ._pictures import native_names
from ._results import GraphFile, LabelFile, MatrixFile, PointFile

Source: TypeAlias = str | os.PathLike[str] | IO[bytes] | IO[str]


class FileNames(Sequence[Hashable]):
    """A file's names. Making strings of them takes as long as reading, so it waits for a use."""

    def __init__(self, native: _core.NodeNames) -> None:
        self.native = native

    @cached_property
    def _names(self) -> Names:
        native = self.native
        names: Names = range(1, len(native) + 1) if native.numbered else native.tolist()
        if (first_side := native.first_side) is None:
            return names
        return [(int(node >= first_side), name) for node, name in enumerate(names)]

    def __len__(self) -> int:
        return len(self.native)

    def __getitem__(self, position: int | slice) -> Any:  # noqa: ANN401
        return self._names[position]

    def __iter__(self) -> Iterator[Hashable]:
        return iter(self._names)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)

    def __repr__(self) -> str:
        return repr(self._names)

    def __reduce__(self) -> tuple[type, tuple[Names]]:
        return list, (self._names,)


def as_source(file: Source) -> tuple[bytes, ...]:
    if isinstance(file, str | bytes | os.PathLike):
        path = os.fsencode(file)
        if b"\0" in path:
            raise InputError("a path cannot hold a null byte")
        return (path,)
    if not hasattr(file, "read"):
        raise InputError(f"the file must be a path or an open file, and not {type(file).__name__}")
    content = file.read()
    name = getattr(file, "name", "")
    return (
        os.fsencode(name if isinstance(name, str) else ""),
        content.encode(errors="surrogateescape") if isinstance(content, str) else content,
    )


def table_of(native: Floats | tuple[Any, Any]) -> MatrixLike:
    """An array stays as it is. The other form is compressed rows and their shape."""
    return sparse.csr_array(*native) if isinstance(native, tuple) else native


@takes(ReadOptions)
def read_graph(file: Source, **options: Unpack[ReadOptions]) -> GraphFile:
    """Reads an edge list, Matrix Market, METIS, GML, GraphML, Pajek or a dense adjacency matrix.

    Names are strings, or the numbers from 1 in a format that has none. In a bipartite graph each is
    a pair of the side, 0 or 1, and that name.
    """
    fields = _core.read_graph(as_source(file), **keywords(options))
    graph = Graph._of(fields.pop("graph"), FileNames(fields.pop("names")))
    fields["distances"] = table_of(fields["distances"])
    return GraphFile(_input=graph._input, graph=graph, **fields)


@takes(ReadOptions)
def read_points(file: Source, **options: Unpack[ReadOptions]) -> PointFile:
    """Reads a table, a .npy array or a Matrix Market matrix, with a row for each point."""
    fields = _core.read_points(as_source(file), **keywords(options))
    names = FileNames(fields.pop("names"))
    fields["points"] = table_of(fields["points"])
    return PointFile(_input=Input(fields["points"], names), **fields)


@takes(ReadOptions)
def read_matrix(file: Source, **options: Unpack[ReadOptions]) -> MatrixFile:
    """Reads a symmetric matrix with entries of either sign, for `smallest_eigenpairs`."""
    fields = _core.read_matrix(as_source(file), **keywords(options))
    matrix = square_matrix(fields.pop("matrix"))
    names = FileNames(fields.pop("names"))
    return MatrixFile(_input=Input(matrix, names), matrix=matrix, **fields)


@takes(ReadOptions)
def read_labels(file: Source, names: Names, **options: Unpack[ReadOptions]) -> LabelFile:
    """Reads a label for each of `names`: rows of a node and its label, or one label a line."""
    native = names.native if isinstance(names, FileNames) else native_names(names)
    fields = _core.read_labels(as_source(file), native, **keywords(options))
    return LabelFile(_input=Input(None, names), **fields)
