"""Write the files that follow from the C++ declarations: `make generate` runs it."""

import argparse
import importlib
import subprocess
import sys
import textwrap
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nanobind.stubgen import StubGen

ROOT = Path(__file__).resolve().parent.parent
NOTICE = "Written by `make generate` from the C++ declarations. Do not edit."
DOCSTRING_WIDTH = 100

OPTIONS_INTRODUCTION = """\
# Training options

Each option is a flag of `cda train`, a parameter of `CompositeDenoisingAutoencoder`, and a field of
`cda::Options`. The preset fills in any that you leave out. `cda info MODEL` shows the values that a model
was trained with.

```sh
cda train images.npy -o model.safetensors --preset paper --noise 0.3,0.1 --units 500,1500
```

```python
CompositeDenoisingAutoencoder(preset="paper", noise=(0.3, 0.1), units=(500, 1500))
```

| Flag | Python | Value | Meaning |
|---|---|---|---|
"""


@dataclass
class Parameter:
    name: str
    annotation: str
    default: str
    described_as: str
    help: str


# These say how a call runs, not what it computes, so they are not among the library's options.
RUN_PARAMETERS = [
    Parameter(
        "device",
        "str",
        '"auto"',
        "{'auto', 'cpu', 'cuda', 'reference'}",
        "Where the arithmetic runs. 'reference' is the slow float64 engine.",
    ),
    Parameter(
        "n_jobs",
        "int | None",
        "None",
        "int",
        "The number of threads. None takes every core, or OMP_NUM_THREADS where it is set. "
        "-1 takes every core, -2 all but one.",
    ),
    Parameter("verbose", "bool | int", "False", "bool", "Print progress to standard error."),
]
RANDOM_STATE = Parameter(
    "random_state",
    "int | np.random.RandomState | None",
    "None",
    "int or RandomState",
    "Seeds the initial weights, the shuffling and the noise. An int gives the same model as that `--seed`. "
    "None draws a seed from NumPy's global generator.",
)
LAYERS = Parameter(
    "layers",
    "int | Sequence[Mapping[str, object]] | None",
    "None",
    "int or sequence of dict",
    "How many layers to stack, or each layer's own options, which override the parameters above.",
)
CELL_PARAMETERS = [
    Parameter(
        "batch_key",
        "str | None",
        "None",
        "str",
        "The column of an AnnData's obs whose batches the features lose.",
    ),
    Parameter(
        "counts_layer",
        "str | None",
        "None",
        "str",
        "Where an AnnData has its raw counts: 'X', a layer's name or 'raw'. By default they are looked for.",
    ),
]
PYTHON_TYPES = {"boolean": "bool", "integer": "int", "number": "float", "choice": "str"}
VALUE_NAMES = {"boolean": "true or false", "integer": "whole number", "number": "number"}


def to_parameter(option: Any) -> Parameter:
    if option.name == "seed":
        return RANDOM_STATE
    annotation = described_as = PYTHON_TYPES[option.kind.name]
    if option.choices:
        described_as = "{" + ", ".join(map(repr, option.choices)) + "}"
    if option.is_list:
        described_as = f"{described_as} or sequence of {described_as}"
        annotation = f"{annotation} | Sequence[{annotation}]"
    if option.name == "preset":
        return Parameter(option.name, annotation, '"auto"', described_as, option.help)
    return Parameter(option.name, f"{annotation} | None", "None", described_as, option.help)


def parameters_module(options: list[Any]) -> str:
    parameters = [*map(to_parameter, options), LAYERS, *CELL_PARAMETERS, *RUN_PARAMETERS]
    docstring = ["Parameters", "----------"]
    for p in parameters:
        docstring.append(f"{p.name} : {p.described_as}, default={p.default}")
        docstring += textwrap.wrap(p.help, DOCSTRING_WIDTH, initial_indent=" " * 4, subsequent_indent=" " * 4)
    body = ['"""', *docstring, '"""', *(f"self.{p.name} = {p.name}" for p in parameters)]
    signature = "".join(f"{p.name}: {p.annotation} = {p.default}, " for p in parameters)
    return "\n".join(
        [
            f"# {NOTICE}",
            "from collections.abc import Mapping, Sequence",
            "import numpy as np",
            "from cda._estimator import Estimator",
            "class AutoencoderParameters(Estimator):",
            '    """The parameters of an estimator that trains a composite denoising autoencoder."""',
            f"    def __init__(self, *, {signature}) -> None:",
            *(" " * 8 + line for line in body),
        ]
    )


def options_page(options: list[Any]) -> str:
    rows = []
    for option in options:
        value = ", ".join(f"`{choice}`" for choice in option.choices) or VALUE_NAMES[option.kind.name]
        value += "s, one or more" if option.is_list else ""
        name = option.name.replace("_", "-")
        flag = f"`--{name}`, `--no-{name}`" if option.kind.name == "boolean" else f"`--{name}`"
        meaning = option.help.replace("|", r"\|")
        rows.append(f"| {flag} | `{to_parameter(option).name}` | {value} | {meaning} |\n")
    return f"<!-- {NOTICE} -->\n\n{OPTIONS_INTRODUCTION}{''.join(rows)}"


def module_stub(module: Any) -> str:
    stub = StubGen(module, include_private=False)
    stub.put(module)
    return f"# {NOTICE}\n\n{stub.get()}"


def tidied(path: str, source: str) -> str:
    for arguments in (["check", "--select=I,UP", "--fix-only"], ["format"]):
        command = [sys.executable, "-m", "ruff", *arguments, "--quiet", f"--stdin-filename={path}"]
        source = subprocess.check_output(command, input=source, encoding="utf-8", cwd=ROOT)
    return source


def generated_files() -> dict[str, str]:
    # Importing the module by itself works even while the package around it is out of date.
    sys.path.insert(0, str(ROOT / "build/python/cda"))
    core = importlib.import_module("_core")
    options = core.describe_options()
    python = {
        "python/cda/_parameters.py": parameters_module(options),
        "python/cda/_core.pyi": module_stub(core),
    }
    return {"docs/options.md": options_page(options)} | {p: tidied(p, text) for p, text in python.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="write nothing, and fail if a file is stale")
    check = parser.parse_args().check
    for name, text in generated_files().items():
        path = ROOT / name
        if path.exists() and path.read_text("utf-8") == text:
            continue
        if check:
            sys.exit(f"{name} is out of date. Run `make generate` and commit the result.")
        path.write_text(text, "utf-8")
        print(f"wrote {name}")


if __name__ == "__main__":
    main()
