import builtins
from collections.abc import Callable
from typing import Any

from numpy.typing import NDArray

version: str

class Error(Exception): ...

class Type:
    is_record: bool
    is_generic: bool
    is_function: bool
    name: str
    shape: list[int]
    field_names: list[str]
    fields: list[Type]
    @staticmethod
    def named(name: str, /) -> Type | None: ...
    def element(self) -> Type: ...
    def member(self, name: str, /) -> Type | None: ...

class Parameter:
    name: str
    type: Type
    type_text: str
    default_text: str
    is_inout: bool

class Signature:
    name: str
    documentation: str
    parameters: list[Parameter]
    result: Type
    result_text: str

class Value:
    is_record: bool
    is_number: bool
    names: list[str]
    @staticmethod
    def number(number: object, type: Type, /) -> Value: ...
    @staticmethod
    def borrow(array: object, writes: bool, /) -> Value | None: ...
    @staticmethod
    def record(names: list[str], fields: list[Value], /) -> Value: ...
    def take_fields(self) -> list[Value]: ...
    def type(self) -> Type: ...
    def copy(self) -> Value: ...
    def to_number(self) -> complex: ...
    def to_numpy(self) -> NDArray[Any]: ...
    def to_capsule(self, device: Device, /) -> object: ...

class DeviceListing:
    name: str
    description: str
    available: bool

class Device:
    name: str
    @staticmethod
    def open(name: str, threads: int, /) -> Device: ...
    @staticmethod
    def list() -> builtins.list[DeviceListing]: ...
    def without_vendor(self) -> Device: ...

class Program:
    @staticmethod
    def load(path: str, /) -> Program: ...
    @staticmethod
    def compile(text: str, name: str, /) -> Program: ...
    @staticmethod
    def library(name: str, /) -> Program: ...
    def functions(self) -> list[Signature]: ...
    def explain(self, name: str, device: Device, /) -> str: ...
    def call(
        self,
        function: Signature,
        values: list[Value | None],
        device: Device,
        progress: Callable[[int, int], object] | None,
        /,
    ) -> Value: ...
