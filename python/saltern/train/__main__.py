"""`python -m saltern.train`"""

import argparse
import json
import sys
from pathlib import Path

from saltern.train._settings import InputError, add_flags, read_flags


def main() -> int:
    try:
        from saltern.train import _dqn, _fleet, _imitation, _self_play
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
        add("--json", action="store_true", help="print one JSON object")
        add_flags(command, trainer.METHODS)
    arguments = parser.parse_args()
    trainer = trainers[arguments.trainer]

    try:
        settings = read_flags(arguments, trainer.METHODS)
        names = arguments.trainer, trainer.BOT
        run = Run(arguments.output, names, settings, arguments.device, arguments.threads)
        trainer.train(settings, run)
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
    print(json.dumps(run.results(), indent=2) if arguments.json else run.summary())
    return 0


def fail(message: str, status: int) -> int:
    print(f"error: {message}", file=sys.stderr)
    return status


if __name__ == "__main__":
    sys.exit(main())
