"""The presets' test errors, and what each ingredient of `best` earns on validation rows."""

from harness import Bench


def test_errors(bench: Bench) -> None: ...


def ablation(bench: Bench) -> None: ...
