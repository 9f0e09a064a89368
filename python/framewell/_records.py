from dataclasses import dataclass, field
from typing import TypeVar, dataclass_transform

from framewell import _native

T = TypeVar("T")


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def record(kind: type[T]) -> type[T]:
    """A frozen dataclass, which the extension can make and read by its name."""
    return _native.define(dataclass(frozen=True, slots=True)(kind))
