"""The `rooftile` command, which is the native program that the package carries."""

import os
import signal
import sys
from typing import NoReturn

from rooftile._device import PROGRAM


def main() -> NoReturn:
    """Replaces this process with the program. The program lacks only `bench`, which runs Triton."""
    if sys.argv[1:2] == ["bench"]:
        from rooftile.bench.__main__ import main as bench

        sys.exit(bench(sys.argv[2:]))
    # Python ignores these, and the program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(PROGRAM, ["rooftile", *sys.argv[1:]])


if __name__ == "__main__":
    main()
