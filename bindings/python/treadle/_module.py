"""Programs and their functions as Python objects."""

from collections import namedtuple
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

import numpy as np

from ._arguments import Arguments
from ._array import Array, Capsule
from ._core import Device, Error, Program, Signature, Type, Value


@cache
def open_device(name: str, threads: int, vendor: bool = True) -> Device:
    device = Device.open(name, threads)
    return device if vendor else device.without_vendor()


def pickled(fields: Any) -> tuple[Any, ...]:
    """No module has a record's class by its name, which is how `pickle` would look for it."""
    return record, (fields._fields, tuple(fields))


@cache
def record_class(names: tuple[str, ...]) -> Any:
    make: Callable[..., Any] = namedtuple
    made = make("Record", names, rename=True)
    made.__reduce__ = pickled
    return made


def record(names: tuple[str, ...], fields: tuple[Any, ...]) -> Any:
    return record_class(names)(*fields)


@dataclass(frozen=True)
class Settings:
    device: str = "auto"
    threads: int = 0
    keep: bool = False
    vendor: bool = True
    progress: Callable[[int, int], object] | None = None


@dataclass(slots=True)
class Parameter:
    name: str
    type: Type
    writes: bool
    is_required: bool
    is_plain_number: bool = field(init=False)
    is_plain_array: bool = field(init=False)

    def __post_init__(self) -> None:
        is_plain = not (self.type.is_record or self.type.is_generic or self.type.is_function)
        self.is_plain_number = is_plain and not self.type.shape and not self.writes
        self.is_plain_array = is_plain and bool(self.type.shape)


class Function:
    """A `pub fn`. It takes its arguments by position or by name."""

    def __init__(self, program: Program, signature: Signature, settings: Settings) -> None:
        self._program = program
        self._signature = signature
        self._settings = settings
        self._parameters = [
            Parameter(each.name, each.type, each.is_inout, not each.default_text)
            for each in signature.parameters
        ]
        self._places = {each.name: place for place, each in enumerate(self._parameters)}
        self._writes = any(each.writes for each in self._parameters)
        self.__name__ = signature.name
        self.__doc__ = f"{self!r}\n\n{signature.documentation}".strip()

    def __repr__(self) -> str:
        parameters = (
            f"{'inout ' * each.is_inout}{each.name}: {each.type_text}"
            + (f" = {each.default_text}" if each.default_text else "")
            for each in self._signature.parameters
        )
        result = f" -> {self._signature.result_text}" if self._signature.result_text else ""
        return f"fn {self.__name__}({', '.join(parameters)}){result}"

    def explain(self) -> str:
        """How each loop runs, as `treadle explain` tells it."""
        device = open_device(self._settings.device, self._settings.threads, self._settings.vendor)
        return self._program.explain(self.__name__, device)

    def __call__(self, /, *positional: Any, **named: Any) -> Any:
        is_plain = not named and len(positional) == len(self._parameters)
        given = positional if is_plain else self._bind(positional, named)
        arguments = Arguments()
        values = self._convert(given, arguments)
        settings = self._settings
        follows = arguments.gpu is not None and settings.device in ("auto", "cuda")
        device = open_device(
            f"cuda:{arguments.gpu}" if follows else settings.device,
            settings.threads,
            settings.vendor,
        )
        result = self._program.call(self._signature, values, device, settings.progress)
        if self._writes:
            for array, packed in arguments.copies:
                array[...] = packed
            for parameter, argument, value in zip(self._parameters, given, values, strict=True):
                if parameter.writes and value is not None and isinstance(argument, Array):
                    argument._value = value
        arguments.keeps = arguments.keeps or settings.keep
        return to_python(result, arguments, device)

    def _bind(self, positional: tuple[Any, ...], named: dict[str, Any]) -> list[Any]:
        missing = len(self._parameters) - len(positional)
        if missing < 0:
            raise TypeError(f"{len(positional)} arguments are too many for {self!r}")
        given = [*positional, *[None] * missing]
        for name, argument in named.items():
            place = self._places.get(name, -1)
            if place < len(positional):
                fault = "is no parameter of" if place < 0 else "is given twice to"
                raise TypeError(f"`{name}` {fault} {self!r}")
            given[place] = argument
        return given

    def _convert(self, given: Sequence[Any], arguments: Arguments) -> list[Value | None]:
        values: list[Value | None] = []
        others = []
        try:
            for place, parameter in enumerate(self._parameters):
                argument = given[place]
                kind, value = type(argument), None
                if kind is np.ndarray and parameter.is_plain_array:
                    value = Value.borrow(argument, parameter.writes)
                elif (kind is float or kind is int) and parameter.is_plain_number:
                    value = Value.number(argument, parameter.type)
                if value is None and (argument is not None or parameter.is_required):
                    others.append(place)
                values.append(value)
            # Arrays settle a type parameter before Python's own numbers do.
            if len(others) > 1:
                others.sort(key=lambda place: precedence(given[place]))
            for place in others:
                parameter = self._parameters[place]
                if given[place] is None:
                    raise TypeError("it is missing")
                if parameter.type.is_function:
                    raise TypeError("it is a function, which only Treadle code can pass")
                values[place] = arguments.convert(given[place], parameter.type, parameter.writes)
        except (TypeError, ValueError, OverflowError, BufferError, Error) as error:
            message = f"the argument `{parameter.name}` of `{self.__name__}`: {error}"
            raise type(error)(message) from None
        return values


def precedence(argument: object) -> int:
    if hasattr(argument, "dtype") or hasattr(argument, "__dlpack__"):
        return 0
    while isinstance(argument, list) and argument:
        argument = min(argument, key=precedence)
    return {complex: 1, float: 2}.get(type(argument), 3)


def to_python(value: Value, arguments: Arguments, device: Device) -> Any:
    if value.is_number:
        return value.to_number()
    if value.is_record:
        names = tuple(value.names)
        fields = tuple(to_python(each, arguments, device) for each in value.take_fields())
        return record_class(names)(*fields) if names else fields or None
    if arguments.keeps or (arguments.gpu is not None and arguments.library is None):
        return Array(value, device)
    if arguments.library is None:
        return value.to_numpy()
    if arguments.gpu is None:
        return arguments.library.from_numpy(value.to_numpy())
    return arguments.library.from_dlpack(Capsule(value, open_device(f"cuda:{arguments.gpu}", 0)))


class Module:
    """A program, whose `pub` functions are attributes."""

    def __init__(self, program: Program, settings: Settings | None = None) -> None:
        self._program = program
        self._settings = settings or Settings()
        self._functions = {
            each.name: Function(program, each, self._settings) for each in program.functions()
        }
        vars(self).update(
            {name: each for name, each in self._functions.items() if name not in dir(self)}
        )

    def on(
        self,
        device: str | None = None,
        *,
        threads: int | None = None,
        keep: bool | None = None,
        vendor: bool | None = None,
        progress: Callable[[int, int], object] | None = None,
    ) -> "Module":
        """The same program with other settings.

        With `keep`, results are `treadle.Array`s. `progress` is told how many more iterations of a
        `@progress` loop have ended, and how many there are. With `vendor=False`, Treadle's own code
        runs in place of vendor libraries.
        """
        changes: dict[str, Any] = {
            "device": device,
            "threads": threads,
            "keep": keep,
            "vendor": vendor,
            "progress": progress,
        }
        settings = replace(self._settings, **{k: v for k, v in changes.items() if v is not None})
        if settings.device != "auto":
            open_device(settings.device, settings.threads)
        return Module(self._program, settings)

    def __getitem__(self, name: str) -> Function:
        """Also for a name that Python or this class has taken."""
        return self._functions[name]

    def __getattr__(self, name: str) -> Function:
        known = ", ".join(vars(self).get("_functions", ())) or "none"
        raise AttributeError(f"there is no `pub fn {name}`; the functions are: {known}")
