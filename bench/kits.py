#!/usr/bin/env python3
"""Zips each official starter kit as it comes, and reports whether a league plays it.

Usage: bench/kits.py SALTERN STARTER_KITS [KIT...]

STARTER_KITS is that folder of the contest's repository. Tools are found on the PATH.
"""

import csv
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

NOT_KITS = {"benchmark", "ml"}
# The mark is earned by a whole game without a fault.
SETTINGS = """version = 1
build.crates = { lazy_static = "1", rand = "0.5" }
house = [{ bot = "idle" }]
marks = [{ name = "Plays", kind = "solo", points = 1, size = 32, seeds = [1], score = 0 }]
"""


def outcome(saltern: str, kit: Path, scratch: Path) -> str:
    def league(action: str, *words: str) -> subprocess.CompletedProcess[str]:
        command = [saltern, "league", action, str(scratch / "league"), *words]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    league("new")
    (scratch / "league/league.toml").write_text(SETTINGS)
    added = league("add", shutil.make_archive(str(scratch / "kit"), "zip", kit.parent, kit.name))
    if json.loads(league("table", "--json").stdout)["entrants"][0]["status"] != "playing":
        return "does not play: " + (added.stdout + added.stderr).strip()
    league("run", "--games", "0", "--jobs", "1")
    league("export", "-o", str(scratch / "marks.csv"))
    with (scratch / "marks.csv").open(encoding="utf-8-sig") as file:
        return "plays" if next(csv.DictReader(file))["mark"] == "1" else "fails in a whole game"


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    saltern, folder, names = sys.argv[1], Path(sys.argv[2]), sys.argv[3:]
    kits = [kit for kit in sorted(folder.iterdir()) if kit.is_dir() and kit.name not in NOT_KITS]
    for kit in kits:
        if kit.name in names or not names:
            with tempfile.TemporaryDirectory() as scratch:
                print(f"{kit.name}: {outcome(saltern, kit, Path(scratch))}", flush=True)


if __name__ == "__main__":
    main()
