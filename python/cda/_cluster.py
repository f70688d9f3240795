"""What `cda search --scheduler` runs: a line of JSON and then a job come on standard input."""

import json
import sys

import numpy as np

from cda import _core
from cda._progress import show_progress
from cda._workers import round_runner


def main() -> int:
    settings = json.loads(sys.stdin.buffer.readline())
    context = _core.Context(settings["threads"], _core.Device[settings["device"]])
    if not settings["quiet"]:
        show_progress(context)
    try:
        job = _core.SearchJob.deserialize(np.frombuffer(sys.stdin.buffer.read(), np.uint8))
        with round_runner(
            job, settings["scheduler"], None, settings["threads"], settings["device"]
        ) as run_round:
            _core.search(job, context, run_round)
    except Exception as error:  # Dask's own have no common base.
        print(f"cda: {error}", file=sys.stderr)
        return 2 if isinstance(error, _core.InputError) else 3  # Python's own 1 means that this didn't load.
    except KeyboardInterrupt:
        return 130
    return 0


if __name__ == "__main__":
    sys.exit(main())
