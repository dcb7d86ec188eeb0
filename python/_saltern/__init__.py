"""The compiled code and the commands. Nothing here is public.

They stand apart from the package `saltern`, so that a command starts without loading NumPy and
Gymnasium, which would take longer than many a game.
"""

import signal
import sys

from _saltern import native


def saltern() -> int:
    _end_on_interrupt()
    return native.run_saltern(["saltern", *sys.argv[1:]])


def halite() -> int:
    _end_on_interrupt()
    return native.run_halite(sys.argv)


def _end_on_interrupt() -> None:
    """Python would only note a Ctrl-C, and act on it when the command had finished."""
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
