"""Runs a bot as `python3 bot.py` would, in an interpreter that is used again for the next game."""

import contextlib
import gc
import importlib
import json
import logging
import os
import runpy
import shutil
import sys
import traceback
from pathlib import Path

FOLDER = Path("/bot")
LIBRARY_PATH = [entry for entry in sys.path if entry]

sys.dont_write_bytecode = True
# The starter and the official kit need these, and importing them now shortens the first game.
for name in ("dataclasses", "pkgutil", "queue", "random", "typing"):
    importlib.import_module(name)


def run(program_json: str) -> str:
    """Returns, as JSON, why the bot stopped. That matters only if the game was not over."""
    program = json.loads(program_json)
    install(program["files"])
    entry = FOLDER / program["entry"]
    sys.argv, sys.path = [program["entry"]], [str(entry.parent), *LIBRARY_PATH]
    failure: dict[str, object] = {"reason": "it exited before the end of the game"}
    # Closing a stream fails once the engine has stopped reading.
    with (
        contextlib.suppress(OSError),
        open(0, closefd=False) as sys.stdin,
        open(1, "w", closefd=False) as sys.stdout,
        open(2, "w", buffering=1, closefd=False) as sys.stderr,
    ):
        vars(sys).update(__stdin__=sys.stdin, __stdout__=sys.stdout, __stderr__=sys.stderr)
        try:
            runpy.run_path(str(entry), run_name="__main__")
        except SystemExit as stop:
            failure["detail"] = None if stop.code is None else f"Its status was: {stop.code}"
        except BaseException as error:
            traceback.clear_frames(error.__traceback__)
            forget_bot()
            failure = describe(error)
    forget_bot()
    return json.dumps(failure)


def install(files: dict[str, str]) -> None:
    os.chdir("/")
    shutil.rmtree(FOLDER, ignore_errors=True)
    for path, text in files.items():
        (FOLDER / path).parent.mkdir(parents=True, exist_ok=True)
        (FOLDER / path).write_text(text)
    os.chdir(FOLDER)
    importlib.invalidate_caches()


def forget_bot() -> None:
    """Drops the bot's modules, and the log files that it opened."""
    for name, module in list(sys.modules.items()):
        spec = getattr(module, "__spec__", None)
        places = [spec.origin, *(spec.submodule_search_locations or [])] if spec else []
        if any(str(place).startswith(f"{FOLDER}/") for place in places):
            del sys.modules[name]
    logging.basicConfig(handlers=[], level=logging.WARNING, force=True)
    logging.root.manager.loggerDict.clear()
    logging.disable(logging.NOTSET)
    gc.collect()


def describe(error: BaseException) -> dict[str, object]:
    """The error, with the last line of the bot's own that led to it."""
    report = traceback.TracebackException.from_exception(error)
    report.stack[:] = [frame for frame in report.stack if frame.filename.startswith(f"{FOLDER}/")]
    places = [(frame.filename, frame.lineno) for frame in report.stack]
    message = str(error)
    if isinstance(error, SyntaxError) and str(error.filename).startswith(f"{FOLDER}/"):
        places.append((str(error.filename), error.lineno))
        message = error.msg
    if isinstance(error, ModuleNotFoundError):
        message = f"No module named {error.name!r}. The studio has only the standard library"
    file, line = places[-1] if places else ("", None)
    return {
        "reason": f"{type(error).__name__}: {message}".removesuffix(": "),
        "detail": "".join(report.format()).replace(f"{FOLDER}/", ""),
        "file": file.removeprefix(f"{FOLDER}/"),
        "line": line,
    }
