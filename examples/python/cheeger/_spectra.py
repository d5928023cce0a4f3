"""The lowest eigenpairs of graphs, matrices and operators."""

from collections.abc import Hashable
from typing import Unpack

from . import _core
from ._core import InputError
from ._inputs import GraphLike, Input, Integers, MatrixLike, as_graph, as_square, is_from
from ._options import (
    EigenOptions,
    EmbeddingOptions,
    RunControl,
    SolverOptions,
    SpectrumOptions,
    keywords,
    takes,
)
from ._results import Eigenpairs, Embedding, Spectrum


@takes(SpectrumOptions, SolverOptions)
def laplacian_spectrum(graph: GraphLike, k: int, **options: Unpack[SpectrumOptions]) -> Spectrum:
    """The k lowest eigenpairs of a graph's Laplacian. Each component gives one exact zero."""
    given = as_graph(graph)
    fields = _core.laplacian_spectrum(given.data, k=k, **keywords(options))
    return Spectrum(_input=given, _laplacian=options.get("laplacian") or "normalized", **fields)


@takes(EmbeddingOptions)
def spectral_embedding(
    graph: GraphLike, dimensions: int, **options: Unpack[EmbeddingOptions]
) -> Embedding:
    """The lowest eigenvectors of the normalized Laplacian, as coordinates for the nodes."""
    given = as_graph(graph)
    fields = _core.spectral_embedding(given.data, dimensions=dimensions, **keywords(options))
    return Embedding(_input=given, **fields)


@takes()
def spectral_ordering(graph: GraphLike, **options: Unpack[RunControl]) -> Integers | list[Hashable]:
    """The nodes, by name if they have names, in an order that keeps neighbours close."""
    given = as_graph(graph)
    return given.names_of(_core.spectral_ordering(given.data, **keywords(options)))


@takes(EigenOptions, SolverOptions)
def smallest_eigenpairs(
    matrix: MatrixLike, k: int, *, mass: MatrixLike = None, **options: Unpack[EigenOptions]
) -> Eigenpairs:
    """The k algebraically smallest eigenpairs of a symmetric matrix or LinearOperator K.

    With a positive definite `mass` matrix M, they are those of K x = λ M x. A matrix may be given
    as one triangle, and its entries may have either sign.
    """
    arguments = {"k": k, **keywords(options)}
    if is_from(matrix, "scipy.sparse.linalg", "LinearOperator"):
        if mass is not None:
            raise InputError("a mass matrix needs a stored matrix, and not a LinearOperator")
        if matrix.shape[0] != matrix.shape[1] or matrix.dtype.kind == "c":
            raise InputError(f"the operator must be square and real, and this is a {matrix!r}")
        fields = _core.eigenpairs_of_operator(matrix.shape[0], matrix.matmat, **arguments)
        return Eigenpairs(_input=Input(None), **fields)
    given = as_square(matrix, "the matrix")
    if mass is None:
        fields = _core.eigenpairs_of_matrix(given.data, **arguments)
    else:
        masses = as_square(mass, "the mass matrix")
        if given.names is not None and masses.names is not None:
            if list(given.names) != list(masses.names):
                raise InputError("the rows of the matrix and of the mass matrix have other names")
        fields = _core.eigenpairs_of_pencil(given.data, masses.data, **arguments)
    return Eigenpairs(_input=Input(None, given.names), **fields)
