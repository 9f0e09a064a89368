import hashlib
import itertools
import os
import secrets
from collections.abc import Iterable, Sequence
from typing import Any, Unpack, overload

from framewell import _native
from framewell._errors import InvalidArgumentError
from framewell._records import record
from framewell._steps import Displace, Step
from framewell._tensor import Array, Tensor, converted
from framewell._warp import Transform, WarpOptions, loader_worker


@record
class Random:
    """A step that fires with a probability, and whose numbers are uniform from `low` to `high`."""

    low: Step
    high: Step | None = None
    probability: float = 1


@record
class Draw:
    """The steps that fired with their values, and whether each step of the augmentation did."""

    transform: Transform
    fired: tuple[bool, ...]


@_native.define
class Augmentation:
    """A random transform for an image and its labels. It pickles, and needs no runtime.

    Each call takes a new draw, and warps the arrays where they lie. The keywords are for the image.
    Labels have no channels unless they have as many axes as it, and are voted on, with 0 as their
    fill. Every Elastic step draws its own seed.

    Every process draws differently. A `seed` repeats the draws of the process that made it, and
    with torch.manual_seed, those of a DataLoader's workers. `item` picks one draw, anywhere.
    """

    def __init__(
        self,
        steps: Iterable[Step | Random],
        spacing: Sequence[float] = (),
        *,
        seed: int | None = None,
        **options: Unpack[WarpOptions],
    ) -> None:
        for name in options.keys() - WarpOptions.__optional_keys__:
            raise TypeError(f"there is no option {name!r}")
        self.steps = tuple(step if isinstance(step, Random) else Random(step) for step in steps)
        self.spacing = tuple(spacing)
        self.seed = secrets.randbits(64) if seed is None else seed
        self.options = options
        self._process = os.getpid()
        self._process_seed = self.seed
        self._items = itertools.count()
        self.draw(0)

    def draw(self, item: int | None = None) -> Draw:
        """The next draw, or the one that this `item` has under the seed on every device."""
        seed, item = self._next() if item is None else (self.seed, item)
        steps, fired = _native.draw(self, seed, item)
        given = itertools.compress((step.low for step in self.steps), fired)
        drawn = [a if isinstance(a, Displace) else b for a, b in zip(given, steps, strict=True)]
        return Draw(Transform(tuple(drawn), self.spacing), fired)

    def _next(self) -> tuple[int, int]:
        if self._process != os.getpid():
            # A worker's seed differs with each worker and each epoch.
            worker = loader_worker()
            mixed = f"{self.seed} {worker.seed if worker else secrets.randbits(64)}"
            self._process_seed = int.from_bytes(hashlib.sha256(mixed.encode()).digest()[:8])
            self._items = itertools.count()
            self._process = os.getpid()
        return self._process_seed, next(self._items)

    @overload
    def __call__(self, image: Array, *, item: int | None = None) -> Array: ...
    @overload
    def __call__(
        self, image: Array, labels: Array, *, item: int | None = None
    ) -> tuple[Array, Array]: ...
    def __call__(self, image: Array, labels: Array = None, *, item: int | None = None) -> Any:
        transform = self.draw(item).transform
        warped = transform(image, **self.options)
        if labels is None:
            return warped
        return warped, self._warp_labels(transform, labels, Tensor(image).shape)

    def _warp_labels(self, transform: Transform, labels: Array, image: tuple[int, ...]) -> Array:
        tensor = Tensor(labels)
        channels = self.options.get("channels", "none")
        own = channels if len(tensor.shape) == len(image) else "none"
        sides = {"none": slice(None), "first": slice(1, None), "last": slice(-1)}
        if tensor.shape[sides[own]] != image[sides[channels]]:
            raise InvalidArgumentError(f"labels of {tensor.shape} do not fit an image of {image}")
        border = self.options.get("border", "constant")
        options = WarpOptions(interpolation="vote", channels=own, border=border)
        if tensor.dtype.name not in ("int64", "bool"):
            return transform(labels, **options)
        # The usual types of classes and masks, which the warper lacks.
        narrow = converted(labels, "int32")
        if (narrow != labels).any():
            raise InvalidArgumentError("labels must fit in 32 bits")
        return converted(transform(narrow, **options), tensor.dtype.name)

    def __getstate__(self) -> dict[str, Any]:
        item = next(self._items)
        self._items = itertools.count(item)
        return {**vars(self), "_items": item}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _items=itertools.count(state["_items"]))

    def __repr__(self) -> str:
        keywords = {"spacing": self.spacing, "seed": self.seed, **self.options}
        given = ", ".join(f"{name}={value!r}" for name, value in keywords.items())
        return f"Augmentation({list(self.steps)}, {given})"
