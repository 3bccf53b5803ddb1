"""From Python's objects to the values of one call."""

import sys
from collections.abc import Mapping
from typing import Any

import numpy as np

from ._array import CUDA, DTYPES, HOST, PINNED, Array
from ._core import Type, Value

DEFAULT_STREAM = 1  # in DLPack's numbering
LITERALS = {bool: "bool", int: "i64", float: "f64", complex: "c64"}


def named(name: str) -> Type:
    found = Type.named(name)
    assert found is not None
    return found


def field_of(record: Any, name: str, place: int, count: int) -> Any:
    if isinstance(record, Mapping) or getattr(getattr(record, "dtype", None), "names", None):
        try:
            return record[name]
        except (KeyError, ValueError):
            raise TypeError(f"it has no field `{name}`") from None
    if name and hasattr(record, name):
        return getattr(record, name)
    if not isinstance(record, tuple | list) or len(record) != count:
        raise TypeError(f"{type(record).__name__} is not a record of {count} fields")
    return record[place]


def column_of(records: Any, rank: int, name: str, place: int, count: int) -> Any:
    """One field of an array of records, which is given as a list of them or by its fields."""
    if rank > 0 and isinstance(records, list):
        return [column_of(each, rank - 1, name, place, count) for each in records]
    return field_of(records, name, place, count)


def capsule_of(array: Any, kind: int, writes: bool) -> object:
    """Only from version 1 can DLPack say that an array is read-only, or be told not to copy it."""
    options = {"stream": DEFAULT_STREAM} if kind == CUDA else {}
    try:
        return array.__dlpack__(**options, max_version=(1, 0), copy=False if writes else None)
    except TypeError:
        return array.__dlpack__(**options)


class Arguments:
    """Converts each argument, and remembers what must be done after the call."""

    library: Any = None  # PyTorch or CuPy, if an argument was theirs
    gpu: int | None = None
    keeps = False

    def __init__(self) -> None:
        self.bound: dict[str, Type] = {}
        self.copies: list[tuple[Any, Any]] = []

    def convert(self, given: Any, wanted: Type, writes: bool, rank: int = 0) -> Value:
        rank += len(wanted.shape)
        if wanted.is_record:
            names, fields = wanted.field_names, wanted.fields
            values = []
            for place, field in enumerate(fields):
                column = column_of(given, rank, names[place] if names else "", place, len(fields))
                if writes and isinstance(column, Array):
                    raise TypeError("a treadle.Array cannot be a field of an `inout` argument")
                values.append(self.convert(column, field, writes, rank))
            return Value.record(names, values)
        if wanted.is_generic and rank == 0 and hasattr(given, "_fields"):
            parts = [np.array(each) if isinstance(each, int | float) else each for each in given]
            return Value.record(
                given._fields, [self.convert(part, wanted, writes) for part in parts]
            )
        if isinstance(given, Array):
            self.keeps = True
            value = given._value
        elif isinstance(given, np.ndarray):
            value = self.from_numpy(given, writes)
        elif hasattr(given, "__dlpack__"):
            value = self.from_dlpack(given, writes)
        elif writes:
            raise TypeError("it is `inout`, so it must be an array, such as `numpy.array(0)`")
        elif isinstance(given, np.generic) and wanted.is_generic:
            value = self.from_numpy(np.asarray(given), False)
        else:
            if rank > 1 and isinstance(given, list) and not given:
                # No row shows the other extents.
                given = np.zeros([max(each, 0) for each in [*[0] * rank, *wanted.shape][-rank:]])[
                    :0
                ]
            return self.from_literal(given, wanted.element(), rank)
        if wanted.is_generic:
            self.bound.setdefault(wanted.name, value.type().element())
        return value

    def from_literal(self, given: Any, element: Type, rank: int) -> Value:
        """Python's own numbers take the type that the function wants."""
        if element.is_generic:
            parameter, _, member = element.name.partition(".")
            if parameter not in self.bound:
                kind = type(np.asarray(given).dtype.type().item())
                self.bound[parameter] = named(LITERALS.get(kind, "f64"))
            element = self.bound[parameter].member(member) or self.bound[parameter]
        if rank == 0:
            return Value.number(given.item() if isinstance(given, np.generic) else given, element)
        dtype = DTYPES[str(element)]
        if isinstance(given, bytes | bytearray | memoryview):
            return self.from_numpy(np.asarray(memoryview(given)), False)
        loose = np.asarray(given)
        if loose.dtype.kind not in ("biufc" if dtype.kind == "c" else "biuf"):
            raise TypeError(f"it does not hold `{element}` numbers")
        array = np.array(given, dtype)
        if dtype.kind in "biu" and not np.array_equal(array, loose):
            raise TypeError(f"it holds a number that is not a `{element}`")
        return self.from_numpy(array, False)

    def from_numpy(self, array: Any, writes: bool) -> Value:
        if isinstance(array, np.ma.MaskedArray):
            raise TypeError("a masked array would lose its mask; pass `.filled(value)`")
        if (value := Value.borrow(array, writes)) is not None:
            return value
        if writes and not array.flags.writeable:
            raise ValueError("it is `inout`, but read-only")
        packed = np.array(array, array.dtype.newbyteorder("="), order="C")
        return self.borrow_copy(array, packed, Value.borrow(packed, writes), writes)

    def from_dlpack(self, array: Any, writes: bool) -> Value:
        kind, number = array.__dlpack_device__()
        package = type(array).__module__.partition(".")[0]
        if package in ("torch", "cupy") and (self.library is None or kind == CUDA):
            self.library = sys.modules[package]
        if kind == CUDA:
            self.gpu = number
        elif kind not in (HOST, PINNED):
            raise TypeError("it is neither on the host nor on a CUDA device")

        def borrow(source: Any) -> Value | None:
            return Value.borrow(capsule_of(source, kind, writes), writes)

        if (value := borrow(array)) is not None:
            return value
        if package == "torch":
            packed = array.clone(memory_format=sys.modules[package].contiguous_format)
        elif package == "cupy":
            packed = array.copy(order="C")
        elif kind != CUDA:
            return self.from_numpy(np.from_dlpack(array), writes)
        else:
            needs = "writable, " * writes + "contiguous, aligned and of one of Treadle's types"
            raise TypeError(f"it must be {needs}")
        return self.borrow_copy(array, packed, borrow(packed), writes)

    def borrow_copy(self, array: Any, packed: Any, value: Value | None, writes: bool) -> Value:
        if value is None:
            raise TypeError(f"Treadle has no type for {array.dtype}")
        if writes:
            self.copies.append((array, packed))
        return value
