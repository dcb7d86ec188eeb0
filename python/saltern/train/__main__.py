"""`python -m saltern.train`"""

import argparse
import json
import sys
from pathlib import Path
from typing import Any

from _saltern import native
from saltern.train._settings import InputError, add_flags, read_flags


def main() -> int:
    try:
        from saltern.train import _dqn, _files, _fleet, _imitation, _recipe, _self_play
        from saltern.train._run import Run, is_out_of_memory
    except ModuleNotFoundError as missing:
        advice = "in Saltern's folder run `pip install '.[train]'`"
        return fail(f"training needs {missing.name}: {advice}", 2)

    # Each has a docstring, the BOT that plays its weights, METHODS (named settings, the default
    # first) and train(settings, run).
    trainers = {"dqn": _dqn, "unet": _imitation, "ppo": _self_play, "fleet": _fleet}
    parser = argparse.ArgumentParser(prog="python -m saltern.train")
    commands = parser.add_subparsers(dest="trainer", required=True)
    for name, trainer in trainers.items():
        summary = str(trainer.__doc__).splitlines()[0]
        command = commands.add_parser(name, help=summary, description=summary)
        add = command.add_argument
        add("-o", "--output", type=Path, required=True, metavar="FOLDER", help="the run's folder")
        add("--device", help="as in PyTorch [default: a GPU if there is one]")
        add("--threads", type=int, default=1, metavar="N", help="the cores to use [default: 1]")
        add("--jobs", type=int, metavar="J", help="those for games alone [default: --threads]")
        add("--json", action="store_true", help="print one JSON object")
        add_flags(command, trainer.METHODS)
    add_other_commands(commands)
    arguments = parser.parse_args()

    try:
        if arguments.trainer == "recipe":
            recipe = _recipe.read(arguments.recipe, arguments.replays, arguments.miniature)
            results = _recipe.run(recipe, arguments.output, arguments.jobs)
            summary = "{weights} has the SHA-256 {sha256}".format(**results)
        elif arguments.trainer == "round":
            file = _files.rounded(arguments.weights)
            native.Output(arguments.output, [arguments.weights]).write(file)
            results, summary = {"weights": str(arguments.output)}, f"wrote {arguments.output}"
        elif arguments.trainer == "without-rules":
            file = _self_play.without_rules(arguments.weights).to_file()
            native.Output(arguments.output, [arguments.weights]).write(file)
            results = {"weights": str(arguments.output)}
            summary = f"play it as unet@{arguments.output}"
        else:
            trainer = trainers[arguments.trainer]
            settings = read_flags(arguments, trainer.METHODS)
            names, cores = (arguments.trainer, trainer.BOT), (arguments.threads, arguments.jobs)
            run = Run(arguments.output, names, settings, arguments.device, *cores)
            trainer.train(settings, run)
            results, summary = run.results(), run.summary()
    except InputError as error:
        return fail(str(error), 2)
    except (OSError, FloatingPointError) as error:
        return fail(str(error), 1)
    except (RuntimeError, MemoryError) as error:
        if not is_out_of_memory(error):
            raise
        cause = " ".join(str(error).split())
        return fail(f"out of memory: lower --batch or --games, or free some ({cause})", 1)
    except KeyboardInterrupt:
        return fail("interrupted; the same command goes on from the last checkpoint", 130)
    print(json.dumps(results, indent=2) if arguments.json else summary)
    return 0


def add_other_commands(commands: Any) -> None:
    summary = "Run the stages of a recipe, such as recipes/fleet.toml."
    add = commands.add_parser("recipe", help=summary, description=summary).add_argument
    add("recipe", type=Path, metavar="FILE", help="the recipe")
    add("-o", "--output", type=Path, required=True, metavar="FOLDER", help="the run's folder")
    add("--replays", type=Path, metavar="DIR", help="the recorded games, if it needs any")
    add("--miniature", action="store_true", help="run each stage briefly, to test the recipe")
    add("--jobs", type=int, metavar="J", help="the games at a time [default: one for each core]")
    add("--json", action="store_true", help="print one JSON object")

    for name, summary in {
        "without-rules": "Make weights from ppo play by the parameters of unet, not their rules.",
        "round": "Round weights to 8 significant bits, so that they compress to half the size.",
    }.items():
        add = commands.add_parser(name, help=summary, description=summary).add_argument
        add("weights", metavar="WEIGHTS", help="the weights from a trainer")
        add("-o", "--output", type=Path, required=True, metavar="FILE", help="the new weights file")
        add("--json", action="store_true", help="print one JSON object")


def fail(message: str, status: int) -> int:
    print(f"error: {message}", file=sys.stderr)
    return status


if __name__ == "__main__":
    sys.exit(main())
