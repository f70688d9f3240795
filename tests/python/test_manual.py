import re
from pathlib import Path


def test_the_manuals_examples_run(tmp_path, monkeypatch, capsys):
    manual = (Path(__file__).parents[2] / "docs/python.md").read_text("utf-8")
    monkeypatch.chdir(tmp_path)
    exec("".join(re.findall(r"```python\n(.*?)```", manual, re.DOTALL)), {})
    assert float(capsys.readouterr().out) > 0.9
