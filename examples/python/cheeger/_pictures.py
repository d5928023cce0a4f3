"""The picture that the cheeger command draws."""

from collections.abc import Hashable, Iterable
from os import PathLike
from pathlib import Path
from typing import Any

from . import _core
from ._inputs import Input


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def native_names(names: Iterable[Hashable]) -> _core.NodeNames:
    return _core.NodeNames([str(name).encode(errors="replace").decode() for name in names])


class Drawable:
    """Shows as a picture in a notebook."""

    _input: Input

    def _findings(self) -> dict[str, Any]:
        """What to draw, as the keywords of `_core.draw`."""
        raise NotImplementedError

    def svg(self, path: str | PathLike[str] | None = None) -> str:
        """The picture as SVG, which is also written to `path` if that is given."""
        names = range(self._input.size) if self._input.names is None else self._input.names
        picture = _core.draw(native_names(names), **self._findings())
        if path is not None:
            Path(path).write_text(picture, encoding="utf-8")
        return picture

    def _repr_svg_(self) -> str:
        return self.svg()
