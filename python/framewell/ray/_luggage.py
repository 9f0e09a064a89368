"""What a worker is sent, so that it needs neither the caller's folder nor its model files."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from framewell import _native
from framewell._errors import InvalidArgumentError
from framewell._model import inspect
from framewell._options import PathLike
from framewell._pipeline import Sources, model_spec, source_specs
from framewell._specs import ClipRule, ModelSpec

FILE_KEYS = ("path", "labels")


class Models:
    """Models' options, with the contents of their files. A bad model is refused here."""

    def __init__(self, models: Mapping[str, PathLike | ModelSpec]) -> None:
        self._specs: dict[str, Any] = {name: {**model_spec(m)} for name, m in models.items()}
        self._contents: dict[Path, bytes] = {}
        for spec in self._specs.values():
            inspect(spec["path"], **{key: spec[key] for key in spec.keys() - {"path"}})
            for key in filter(spec.get, FILE_KEYS):
                path = spec[key] = Path(spec[key]).absolute()
                self._contents[path] = path.read_bytes()

    @contextmanager
    def on_disk(self) -> Iterator[dict[str, Any]]:
        """Their specs for this node. Its own copy is preferred, as weights may lie beside that."""
        with TemporaryDirectory(prefix="framewell-") as folder:
            places = {
                path: self._place(path, Path(folder, str(number), path.name))
                for number, path in enumerate(self._contents)
            }
            yield {
                name: spec | {key: places[spec[key]] for key in filter(spec.get, FILE_KEYS)}
                for name, spec in self._specs.items()
            }

    def _place(self, path: Path, spare: Path) -> Path:
        with suppress(OSError):
            if path.read_bytes() == self._contents[path]:
                return path
        spare.parent.mkdir()
        spare.write_bytes(self._contents[path])
        return spare


def portable_clips(rules: Iterable[ClipRule]) -> list[ClipRule]:
    return [{**rule, "folder": Path(rule.get("folder") or "clips").absolute()} for rule in rules]


def portable_sources(sources: Sources) -> list[dict[str, Any]]:
    """Each has a name without a password, and a location that holds in any working folder."""
    specs = source_specs(sources)
    if not specs:
        raise InvalidArgumentError("there are no sources")
    for spec in specs:
        location = spec["location"]
        if not location:
            raise InvalidArgumentError("a source on a cluster cannot be fed; give it a location")
        spec["name"] = _native.without_passwords(spec.get("name") or location)
        if os.path.lexists(location):
            spec["location"] = str(Path(location).absolute())
    return specs
