"""Run a recipe: the stages that make one network, from a file in `recipes/`."""

import json
import os
import shlex
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from _saltern import native
from saltern.train._files import metadata
from saltern.train._settings import InputError, flag

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

VERSION = 1
REPLAYS = "REPLAYS"
PROGRESS = "stages-done.json"
PROGRESS_VERSION = 1
# The first word of a stage's `run`. Each stage is a process, so that none can affect the next.
PROGRAMS = {
    "saltern": [sys.executable, "-c", "import sys, _saltern; sys.exit(_saltern.saltern())"],
    "saltern.train": [sys.executable, "-m", "saltern.train"],
}
RECIPE_KEYS = {"version": int, "output": str, "sha256": str, "stage": list}
STAGE_KEYS = {"run": str, "options": dict, "miniature": dict}


class Recipe(NamedTuple):
    commands: list[list[str]]
    output: str
    sha256: str | None


def read(path: Path, replays: Path | None, is_miniature: bool) -> Recipe:
    try:
        table = tomllib.loads(native.read_settings(path))
        _check(table, RECIPE_KEYS, {"version", "output", "stage"})
        if table["version"] != VERSION:
            raise ValueError(f"this Saltern reads only recipes of version {VERSION}")
        commands = [_command(stage, replays, is_miniature) for stage in table["stage"]]
    except OSError as cause:
        raise InputError(str(cause)) from cause
    except ValueError as cause:
        raise InputError(f"{path}: {cause}") from cause
    return Recipe(commands, table["output"], None if is_miniature else table.get("sha256"))


def _check(table: object, kinds: Mapping[str, type], required: set[str]) -> None:
    if not isinstance(table, dict):
        raise ValueError(f"{table!r} is no table")
    for key, value in table.items():
        if key not in kinds:
            raise ValueError(f"`{key}` is unknown; the keys are {', '.join(kinds)}")
        if not isinstance(value, kinds[key]):
            raise ValueError(f"`{key}` is {value!r}, but must be a {kinds[key].__name__}")
    if missing := sorted(required - table.keys()):
        raise ValueError(f"`{missing[0]}` is missing")


def _command(stage: Any, replays: Path | None, is_miniature: bool) -> list[str]:
    _check(stage, STAGE_KEYS, {"run"})
    words = shlex.split(stage["run"])
    if not words or words[0] not in PROGRAMS:
        raise ValueError(f"`run` is {stage['run']!r}, but must begin with {' or '.join(PROGRAMS)}")
    options = stage.get("options", {}) | (stage.get("miniature", {}) if is_miniature else {})
    for name, given in options.items():
        for value in given if isinstance(given, list) else [given]:
            if isinstance(value, bool):
                words.append(flag(name if value else f"no_{name}"))
            else:
                words.append(f"{flag(name)}={value}")
    if REPLAYS not in words:
        return words
    if replays is None:
        raise ValueError("it learns from recorded games: name their folder with --replays")
    return [str(replays.resolve()) if word == REPLAYS else word for word in words]


def run(recipe: Recipe, folder: Path, jobs: int | None) -> dict[str, Any]:
    """Runs the stages that are still to do, in `folder`. Each resumes where it was stopped."""
    folder.mkdir(parents=True, exist_ok=True)
    progress, done = _progress(folder / PROGRESS), 0
    if (folder / PROGRESS).exists():
        done = _stages_done(folder / PROGRESS, recipe)
    for number, words in enumerate(recipe.commands[done:], done + 1):
        progress.write(_record(number - 1, recipe))
        print(f"stage {number} of {len(recipe.commands)}: {shlex.join(words)}", file=sys.stderr)
        takes_jobs = words[0] == "saltern.train" and words[1:2] not in (
            ["without-rules"],
            ["round"],
        )
        if takes_jobs or words[:2] == ["saltern", "arena"]:
            words = [*words, f"--jobs={jobs or os.cpu_count() or 1}"]
        command = [*PROGRAMS[words[0]], *words[1:]]
        # The file is the real stderr, so that `--json` has stdout to itself.
        status = subprocess.run(command, cwd=folder, stdout=sys.__stderr__, check=False).returncode
        if status:
            raise ChildProcessError(f"stage {number} failed; the same command goes on from there")
    progress.write(_record(len(recipe.commands), recipe))
    output = folder / recipe.output
    sha256 = arrays_sha256(output)
    if recipe.sha256 not in (None, sha256):
        raise ChildProcessError(f"{output} has the SHA-256 {sha256}, not {recipe.sha256}")
    return {"weights": str(output), "sha256": sha256}


def _progress(path: Path) -> native.Output:
    try:
        return native.Output(path, [])
    except FileExistsError as cause:
        raise InputError(str(cause)) from cause


def _record(done: int, recipe: Recipe) -> bytes:
    record = {"stages_done": done, "version": PROGRESS_VERSION, "of": recipe.commands}
    return json.dumps(record).encode()


def _stages_done(path: Path, recipe: Recipe) -> int:
    try:
        saved = json.loads(path.read_bytes())
        done, version, commands = int(saved["stages_done"]), saved["version"], saved["of"]
    except (ValueError, KeyError, TypeError) as cause:
        raise InputError(f"{path} is damaged: {cause}") from cause
    if version != PROGRESS_VERSION:
        raise InputError(f"{path} has version {version}, but this Saltern reads {PROGRESS_VERSION}")
    if commands[:done] != recipe.commands[:done]:
        raise InputError(f"{path.parent} has stages of another recipe: choose another folder")
    return done


def arrays_sha256(path: Path) -> str:
    """The hash of a network, which leaves out the record of its training."""
    try:
        file = native.read_weights(str(path))[0]
    except ValueError as cause:
        raise InputError(f"{path}: {cause}") from cause
    return metadata(file)["sha256"]
