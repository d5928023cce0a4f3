"""Neighbours, graphs from points and pixels, and labels for new points."""

from typing import Any, Self, Unpack

from numpy.typing import ArrayLike

from . import _core
from ._core import InputError
from ._graph import Graph
from ._inputs import Input, Integers, LabelsLike, MatrixLike, as_points, as_reals
from ._options import (
    AffinityOptions,
    JoinOptions,
    LabelledPointOptions,
    NeighbourOptions,
    PixelOptions,
    PredictOptions,
    SearchOptions,
    keywords,
    takes,
)
from ._results import NeighbourGraph, Neighbours, Prediction


@takes(SearchOptions)
def nearest_neighbours(
    points: MatrixLike, count: int, **options: Unpack[NeighbourOptions]
) -> Neighbours:
    """The `count` nearest other rows of each row, or all others if there are fewer."""
    given = as_points(points)
    fields = _core.nearest_neighbours(given.data, count=count, **keywords(options))
    return Neighbours(_input=Input(None, given.names), **fields)


@takes(AffinityOptions, SearchOptions)
def neighbour_graph(
    points: MatrixLike, count: int = 10, **options: Unpack[AffinityOptions]
) -> NeighbourGraph:
    """Joins each row to its `count` nearest others, with Gaussian weights."""
    given = as_points(points)
    fields = _core.neighbour_graph(given.data, count=count, **keywords(options))
    graph = Graph._of(fields.pop("graph"), given.names)
    return NeighbourGraph(_input=graph._input, graph=graph, **fields)


@takes(AffinityOptions, SearchOptions)
def radius_graph(points: MatrixLike, radius: float, **options: Unpack[AffinityOptions]) -> Graph:
    """Joins the rows that are at most `radius` apart."""
    given = as_points(points)
    native = _core.radius_graph(given.data, radius=radius, **keywords(options))
    return Graph._of(native, given.names)


@takes(AffinityOptions, SearchOptions)
def gaussian_graph(points: MatrixLike, **options: Unpack[AffinityOptions]) -> Graph:
    """Joins every pair of rows, so it needs memory for rows² entries."""
    given = as_points(points)
    return Graph._of(_core.gaussian_graph(given.data, **keywords(options)), given.names)


@takes(PixelOptions)
def pixel_graph(image: ArrayLike, **options: Unpack[PixelOptions]) -> Graph:
    """Joins each pixel to the four beside it, more weakly across an edge.

    The image is height × width, or height × width × channels. Labels reshape to height × width.
    """
    pixels = as_reals(image, "the image")
    if pixels.ndim not in (2, 3) or pixels.size == 0:
        raise InputError(f"an image must be height × width (× channels), and not {pixels.shape}")
    height, width = pixels.shape[:2]
    rows = pixels.reshape(height * width, -1)
    return Graph._of(_core.pixel_graph(rows, height, width, **keywords(options)), None)


class PointModel:
    """Labels new points by their neighbours among points whose labels are known."""

    @takes(JoinOptions, SearchOptions)
    def __init__(
        self, points: MatrixLike, labels: LabelsLike, **options: Unpack[LabelledPointOptions]
    ) -> None:
        """Keeps a copy of the points. The labels are whole numbers, or a clustering."""
        given = as_points(points)
        self._points = given.data.copy()
        self._labels = given.whole_labels(labels).copy()
        self._options: dict[str, Any] = {**options, "progress": None}
        self._native: _core.PointModel | None = self._build(progress=options.get("progress"))

    @classmethod
    def _unchecked(cls, points: Input, labels: Integers, options: dict[str, Any]) -> Self:
        """For points that were just clustered. The search waits for the first prediction."""
        model = cls.__new__(cls)
        model._points, model._labels, model._options = points.data, labels, options
        model._native = None
        return model

    def _build(self, **overrides: object) -> _core.PointModel:
        return _core.point_model(self._points, self._labels, **keywords(self._options | overrides))

    def __getstate__(self) -> dict[str, Any]:
        """Only arrays are pickled, and the search is built again from them."""
        return {**self.__dict__, "_native": None}

    def __repr__(self) -> str:
        return "PointModel(points=<{} × {}>)".format(*self._points.shape)

    @takes(PredictOptions)
    def predict(self, points: MatrixLike, **options: Unpack[PredictOptions]) -> Prediction:
        """A label for each row. A point that the model holds keeps its label."""
        given = as_points(points)
        if self._native is None:
            self._native = self._build(threads=options.get("threads"))
        fields = self._native.predict(given.data, **keywords(options))
        return Prediction(_input=Input(None, given.names), **fields)
