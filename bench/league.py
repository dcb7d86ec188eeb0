#!/usr/bin/env python3
"""A league's pages with 300 entrants and 100,000 games, and what the sandbox adds to a game.

    bench/league.py target/release/saltern [pages|sandbox]

The stored games are made up, and written straight into the database. The games that run while
pages are timed are real, on all cores.
"""

import json
import random
import re
import shutil
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections import Counter
from pathlib import Path

ENTRANTS, GAMES = 300, 100_000
WANDER = Path(__file__).with_name("wander.c")


def call(*words: str | Path) -> str:
    return subprocess.run(words, check=True, capture_output=True, text=True).stdout


def invent_games(database: Path) -> None:
    """Two and four players in turn, drawn from everyone, which makes the most pairs."""
    rng, now = random.Random(1), int(time.time() * 1000)
    weight: Counter[tuple[int, int]] = Counter()
    won: Counter[tuple[int, int]] = Counter()
    with sqlite3.connect(database) as store:
        versions = store.execute("SELECT id, entrant FROM versions").fetchall()
        (first,) = store.execute("SELECT count(*) + 1 FROM games").fetchone()
        (rules,) = store.execute("SELECT max(id) FROM rules").fetchone()
        for game in range(first, first + GAMES):
            seats = rng.sample(versions, 2 + 2 * (game % 2))
            seats.sort(key=lambda seat: seat[0] + rng.gauss(0, 20))
            size = rng.choice([32, 40, 48, 56, 64])
            lineup = json.dumps([version for version, _ in seats])
            store.execute(
                "INSERT INTO games VALUES (?, ?, 'ranked', 0, ?, ?, 1, ?)",
                (game, now, lineup, size, rules),
            )
            for seat, (version, entrant) in enumerate(seats):
                row = (game, seat, version, entrant, seat + 1)
                store.execute("INSERT INTO seats VALUES (?, ?, ?, ?, ?, 9000, NULL)", row)
                for other, _ in seats[seat + 1 :]:
                    pair = (min(version, other), max(version, other))
                    weight[pair] += 2
                    won[pair] += 2 * (version < other)
        pairs = [(rules, *pair, weight[pair] / 3, won[pair] / 3) for pair in weight]
        store.executemany("REPLACE INTO pairs VALUES (?, ?, ?, ?, ?)", pairs)
        history = [
            (entrant, games, now, rng.gauss(1000, 300), 50)
            for _, entrant in versions
            for games in range(0, GAMES, 400)
        ]
        store.executemany("REPLACE INTO history VALUES (?, ?, ?, ?, ?)", history)
        store.execute("UPDATE league SET ranked_games = ?1, fitted_games = ?1 - 490", (GAMES,))
        store.execute(
            "UPDATE versions SET games = (SELECT count(*) FROM seats s"
            " WHERE s.entrant = versions.entrant)"
        )


def pages(saltern: str, folder: Path) -> None:
    league = folder / "league"
    call(saltern, "league", "new", league)
    settings = league / "league.toml"
    settings.write_text(settings.read_text().replace("enough = 1000", "enough = 1000000"))
    for number in range(ENTRANTS):
        (folder / f"all/entrant {number}").mkdir(parents=True)
        shutil.copy(folder / "wander", folder / f"all/entrant {number}/MyBot")
    call(saltern, "league", "add", league, folder / "all", "--each")
    call(saltern, "league", "run", league, "--games", "0")
    invent_games(league / "league.db")
    tokens = call(saltern, "league", "invite", league, "entrant 7", "--teacher")
    entrant, teacher = re.findall(r"#(\w{32})", tokens)

    def played() -> int:
        with sqlite3.connect(league / "league.db", timeout=60) as store:
            query = "SELECT max(id) FROM games WHERE purpose = 'ranked'"
            return int(store.execute(query).fetchone()[0])

    words = [saltern, "league", "serve", str(league), "--port", "0"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            address, before = server.stdout.readline().strip(), played()
            front = urllib.request.urlopen(address).read().decode()
            for name, path, token in [
                ("the front page", "", ""),
                ("standings", "standings.html", ""),
                ("an entrant's results", re.findall(r"entrant-\w+\.html", front)[0], ""),
                ("games", "games.html?before=50000", ""),
                ("an entrant's own page", "api/page", entrant),
                ("the games behind a mark", "api/page?explain=true", entrant),
                ("the teacher's page", "api/page", teacher),
                ("the latest game in the viewer", "game-{}.html", ""),
            ]:
                times, headers = [], {"Authorization": f"Bearer {token}"}
                for _ in range(50):
                    request = urllib.request.Request(address + path.format(played()), None, headers)
                    start = time.perf_counter()
                    urllib.request.urlopen(request).read()
                    times.append(1000 * (time.perf_counter() - start))
                    time.sleep(0.05)
                print(
                    f"{name}: median {statistics.median(times):.0f} ms, worst {max(times):.0f} ms"
                )
            print(f"{played() - before} games were played meanwhile")
        finally:
            server.terminate()


def sandbox(saltern: str, folder: Path) -> None:
    """Whole runs on one thread, in turn without and with the sandbox."""
    games = 100
    for players in (2, 4):
        league = folder / f"league-{players}"
        league.mkdir()
        rules = f"version = 1\ngames = {{ players = [{players}], sizes = [32], turns = 100 }}"
        (league / "league.toml").write_text(rules)
        call(saltern, "league", "new", league)
        for name in "abcd":
            call(saltern, "league", "add", league, WANDER, "--name", name)
        run = [saltern, "league", "run", str(league), "--jobs", "1", "--games"]
        call(*run, "1", "--no-sandbox")
        times: list[list[float]] = [[], []]
        for _ in range(5):
            for flags, found in zip((["--no-sandbox"], []), times, strict=True):
                start = time.perf_counter()
                call(*run, str(games), *flags)
                found.append(1000 * (time.perf_counter() - start) / games)
        without, within = map(statistics.median, times)
        print(f"{players} players: {without:.0f} ms a game, and {within:.0f} ms in sandboxes")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        call("cc", "-O2", "-o", Path(scratch) / "wander", WANDER)
        for part in sys.argv[2:] or ["sandbox", "pages"]:
            {"pages": pages, "sandbox": sandbox}[part](sys.argv[1], Path(scratch))
