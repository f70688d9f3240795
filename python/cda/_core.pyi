# Written by `make generate` from the C++ declarations. Do not edit.

import enum
import os
from collections.abc import Callable, Sequence
from typing import Annotated, overload

import numpy
from numpy.typing import NDArray

version: str = "0.1.0"

class Error(Exception):
    """The base of the errors that cda raises."""

class InputError(Error, ValueError):
    """Data, a parameter, a path or a model file that the caller has to mend."""

class IoError(Error, OSError):
    """The system failed a read or a write, as on a full disk."""

class DivergedError(Error, ArithmeticError):
    """The training loss stopped being finite."""

class OptionInfo:
    class Kind(enum.Enum):
        boolean = 0

        integer = 1

        number = 2

        choice = 3

    @property
    def name(self) -> str: ...
    @property
    def help(self) -> str: ...
    @property
    def kind(self) -> OptionInfo.Kind: ...
    @property
    def is_list(self) -> bool: ...
    @property
    def choices(self) -> list[str]: ...

def describe_options() -> list[OptionInfo]: ...

class Options:
    @staticmethod
    def from_json(json: str) -> Options: ...

class Device(enum.Enum):
    auto = 0

    cpu = 1

    cuda = 2

    reference = 3

class Context:
    def __init__(self, threads: int, device: Device) -> None: ...
    def listen(
        self, on_progress: Callable[[str, int, int, str, float | None], None], on_note: Callable[[str], None]
    ) -> None: ...

class Rows:
    @overload
    def __init__(
        self,
        values: Annotated[NDArray[numpy.float32], dict(order="C", device="cpu", writable=False)],
        name: str,
    ) -> None: ...
    @overload
    def __init__(
        self,
        values: Annotated[NDArray[numpy.uint8], dict(order="C", device="cpu", writable=False)],
        name: str,
    ) -> None: ...

class Model:
    @property
    def input_width(self) -> int: ...
    @property
    def column_names(self) -> list[str]: ...
    @column_names.setter
    def column_names(self, arg: Sequence[str], /) -> None: ...
    def config_json(self) -> str: ...
    def history(self) -> list[tuple[int, float]]: ...
    def hidden_bias(self) -> Annotated[NDArray[numpy.float32], dict(shape=(None, None))]: ...
    def visible_bias(self) -> Annotated[NDArray[numpy.float32], dict(shape=(None, None))]: ...
    def save(self, path: str | os.PathLike) -> None: ...
    def __getstate__(self) -> bytes: ...
    def __setstate__(self, arg: bytes, /) -> None: ...

def load_model(path: str | os.PathLike) -> Model: ...

class FeatureChoice:
    def __init__(self, layer: int | None = None, block: int | None = None) -> None: ...

def encode(
    model: Model, rows: Rows, context: Context, choice: FeatureChoice
) -> Annotated[NDArray[numpy.float32], dict(shape=(None, None))]: ...
def decode(
    model: Model, features: Rows, context: Context
) -> Annotated[NDArray[numpy.float32], dict(shape=(None, None))]: ...
def denoise(
    model: Model, rows: Rows, context: Context
) -> Annotated[NDArray[numpy.float32], dict(shape=(None, None))]: ...
def filters(
    model: Model, context: Context
) -> Annotated[NDArray[numpy.float32], dict(shape=(None, None))]: ...
def train(rows: Rows, options: Options, context: Context) -> Model: ...

class OnlineTrainer:
    @overload
    def __init__(self, first_rows: Rows, options: Options, context: Context) -> None: ...
    @overload
    def __init__(self, model: Model) -> None: ...
    def make_pass(self, rows: Rows, stage: int | None, context: Context) -> Model: ...
    def __getstate__(self) -> bytes: ...
    def __setstate__(self, arg: bytes, /) -> None: ...
