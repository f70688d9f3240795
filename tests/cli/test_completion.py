"""Shell completion, run by bash itself."""

import subprocess

import pytest


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("cda de", "demo denoise"),
        ("cda train x.npy --batch", "--batch-key --batch-size"),
        ("cda train --no-ti", "--no-tied"),
        ("cda encode --no-ti", ""),
        ("cda train --preset c", "counts cells"),
        ("cda info --device c", "cpu cuda"),
        ("cda train --preset = c", "counts cells"),
        ("cda info --device =", "auto cpu cuda reference"),
        ("cda completion z", "zsh"),
        ("cda --ver", "--version"),
        ("cda train -o mod", ""),
    ],
)
def test_commands_flags_and_choices_complete(cda, line, expected):
    call = f'COMP_WORDS=({line}); COMP_CWORD={line.count(" ")}; _cda; echo "${{COMPREPLY[@]}}"'
    script = cda("completion bash").stdout + call
    assert subprocess.check_output(["bash", "-c", script], text=True).strip() == expected


def test_another_shell_is_refused(cda):
    cda.refuses("completion fish", "bash or zsh")
