"""What `verbose` shows."""

import sys

from tqdm.auto import tqdm

from cda import _core


class ProgressBar:
    """A bar for the task in hand: a widget in a notebook with ipywidgets, and else text on standard error."""

    def __init__(self) -> None:
        self._task = ""
        self._bar: tqdm | None = None

    def progress(self, task: str, done: int, total: int, unit: str, loss: float | None) -> None:
        postfix = "" if loss is None else f"loss {loss:.5g}"
        if self._bar is None or task != self._task:
            self.close()
            self._task = task
            self._bar = tqdm(
                desc=task, initial=done, total=total, unit=f" {unit}", postfix=postfix, leave=False
            )
        self._bar.set_postfix_str(postfix, refresh=False)
        self._bar.update(done - self._bar.n)
        if done == total:
            self.close()

    def note(self, text: str) -> None:
        tqdm.write(text, file=sys.stderr)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
        self._bar = None


def show_progress(context: _core.Context) -> None:
    bar = ProgressBar()
    context.listen(bar.progress, bar.note)
