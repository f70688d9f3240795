"""What `verbose` prints."""

import sys
import time

SECONDS_BETWEEN_LINES = 2.0


class ProgressPrinter:
    """Writes plain lines to standard error, which suit terminals, logs and notebooks alike."""

    def __init__(self) -> None:
        self._printed_at = time.monotonic()

    def progress(self, task: str, done: int, total: int, unit: str, loss: float | None) -> None:
        now = time.monotonic()
        if done == total or now - self._printed_at >= SECONDS_BETWEEN_LINES:
            self._printed_at = now
            self.note(
                f"{task}: {done:,} of {total:,} {unit}" + ("" if loss is None else f", loss {loss:.5g}")
            )

    def note(self, text: str) -> None:
        print(text, file=sys.stderr, flush=True)
