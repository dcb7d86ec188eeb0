"""Train the bot unet to imitate players in replays.

Each round is some updates on batches drawn from all games but those that are held out.
"""

import dataclasses
import itertools
import math
from collections.abc import Iterable

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from saltern._checks import MAX_PLAYERS, MAX_SEED, MAX_SIDE
from saltern._dataset import Dataset
from saltern._state import POOLED, SEATS, plane_names
from saltern.train import _batches, _unet
from saltern.train._batches import Examples, GameList
from saltern.train._files import Weights
from saltern.train._muon import Muon
from saltern.train._run import Run
from saltern.train._settings import InputError, setting
from saltern.train._unet import Outputs, Shape, UNet

BOT = "unet"
ROUND_UPDATES = 50
# The share of the run in which the learning rate rises, and that in which it falls to 0.
WARM_UP = 0.02
COOL_DOWN = 0.6
# The heads' losses count for little beside the moves', or the network learns each game by heart.
LOSS_WEIGHTS = {"move_loss": 1.0, "site_loss": 1.0, "spawn_loss": 0.05}
# An adviser says what to do now. Where a game went from there was not its doing.
ADVISED = ("move_loss", "spawn_loss")


@dataclasses.dataclass(frozen=True)
class Settings:
    replays: tuple[str, ...] = setting((), "a replay or a folder of them; may be repeated")
    player: tuple[str, ...] = setting((), "learn only from this name; may be repeated")
    rank: int = setting(0, "learn only from this place, or with 0 from any", 0, MAX_PLAYERS)
    size: int = setting(0, "learn only from maps of this side, or with 0 from any", 0, MAX_SIDE)
    players: int = setting(0, "likewise, from games with so many players", 0, MAX_PLAYERS)
    held_out: float = setting(0.1, "the share of the games kept for validation", 0.001, 0.999)
    own_games: tuple[str, ...] = setting((), "replays for the adviser to label; may be repeated")
    adviser: str = setting("champion", "the built-in bot that labels every seat of those")
    advised: float = setting(0.5, "the share of the batches that come from them", 0.0, 1.0)
    start: str = setting(
        "", "weights or a built-in bot to go on from, which settle the next five settings"
    )
    encoder: str = setting(POOLED, "what the network sees", POOLED, SEATS)
    levels: int = setting(3, "how often the board is halved", 2, 8)
    filters: int = setting(32, "those of a halved board; the whole one has half", 2, 512)
    units: int = setting(96, "those of the two layers that see one ship", 1, 2048)
    heads: bool = setting(True, "also learn spawns and dropoff sites")
    seed: int = setting(1, "of the first weights and every draw", 0, MAX_SEED)
    updates: int = setting(20_000, "the updates in all", 1, 10**9)
    batch: int = setting(16, "the boards in each", 1, 65_536)
    optimiser: str = setting("muon", "for the hidden layers; the rest have Adam", "muon", "adam")
    rate: float = setting(0.004, "the highest learning rate", 0.0, 1.0)
    decay: float = setting(0.02, "the weight decay, as a share of the rate", 0.0, 1.0)
    checkpoints: int = setting(20, "how often to validate and save", 1, 100_000)
    validation: int = setting(1024, "the most boards to validate on", 1, 10**9)


METHODS = {
    "ours": Settings(),
    "write-up": Settings(size=32, players=2, encoder=SEATS, heads=False),
}


def train(settings: Settings, run: Run) -> None:
    s = settings
    network, start = _unet.load(s.start) if s.start else (None, Weights(BOT, s.encoder, {}))
    encoder = start.encoder
    training, held_out, advised = read_games(s, encoder, run.jobs)
    planes = len(plane_names(encoder, s.players or 2))
    if network is None:
        network = UNet(Shape(planes, s.levels, s.filters, s.units, s.heads))
        network.standardise(torch.from_numpy(next(training.batches(256)).planes))
    elif network.shape.planes != planes:
        raise InputError(f"{s.start} is not for games of {s.players} players")
    network.to(run.device)
    optimisers = make_optimisers(s, network)
    run.resume(network=network, games=GameList(training, held_out, advised), **optimisers)

    for _, updates, _, rng in run.rounds(s.updates, ROUND_UPDATES):
        taught, corrected = (_batches.draw(it, s.batch, rng) for it in (training, advised))
        training_loss = 0.0
        for update in updates:
            is_advised = bool(s.own_games) and rng.random() < s.advised
            examples = Examples.of(next(corrected if is_advised else taught), run.device)
            parts = losses(network(examples.planes, examples.cells), examples)
            names = [it for it in parts if it in ADVISED or not is_advised]
            network.zero_grad()
            torch.stack([LOSS_WEIGHTS[it] * _mean(parts[it]) for it in names]).sum().backward()
            rate = s.rate * schedule((update + 0.5) / s.updates)
            for optimiser in optimisers.values():
                optimiser.param_groups[0]["lr"] = rate
                optimiser.step()
            training_loss += _mean(parts["move_loss"]).item() / len(updates)

        if run.is_due():
            batches = held_out.batches(s.batch, augment=False)
            chosen = itertools.islice(batches, math.ceil(s.validation / s.batch))
            figures = validate(network, (Examples.of(it, run.device) for it in chosen))
            point = {"boards": updates.stop * s.batch, **figures, "training_loss": training_loss}
            data = {
                "games": len(training.paths),
                "boards": len(training),
                "advised_boards": len(advised) if s.own_games else 0,
                "held_out": [path.name for path in held_out.paths],
                "start": start.training or None,
            }
            weights = Weights(BOT, encoder, network.state_dict(), data)
            run.record(point, weights, run.improves(point, "accuracy"))


def read_games(s: Settings, encoder: str, threads: int) -> tuple[Dataset, Dataset, Dataset]:
    """Those to train on, those held out, and the advised ones, or without any the first again."""
    if not s.replays:
        raise InputError("there is nothing to learn from: name a folder with --replays")
    if encoder == SEATS and not s.players:
        raise InputError(f"{SEATS} has planes for each player, so it needs --players")
    common = {"size": s.size or None, "players": s.players or None, "encoder": encoder}
    teachers = {"player": s.player or None, "rank": s.rank or None}
    games = _batches.read(s.replays, **teachers, **common, threads=threads)
    if len(games.paths) < 2:
        raise InputError(f"{games.paths[0]} is the only game, and another must be held out")
    training, held_out = games.split(s.held_out)
    if not s.own_games:
        return training, held_out, training
    advised = _batches.read(s.own_games, adviser=s.adviser, **common, threads=threads)
    return training, held_out, advised


def make_optimisers(s: Settings, network: UNet) -> dict[str, torch.optim.Optimizer]:
    hidden: list[Tensor] = []
    rest: list[Tensor] = []
    for name, values in network.named_parameters():
        is_hidden = name.startswith(("stem", "down", "up", "ship")) and values.ndim > 1
        (hidden if is_hidden and s.optimiser == "muon" else rest).append(values)
    adam = torch.optim.AdamW(rest, s.rate, weight_decay=s.decay, fused=True)
    return {"adam": adam, "muon": Muon(hidden, s.rate, s.decay)} if hidden else {"adam": adam}


def schedule(progress: float) -> float:
    return min(progress / WARM_UP, 1, (1 - progress) / COOL_DOWN)


def losses(outputs: Outputs, examples: Examples) -> dict[str, Tensor]:
    """Each has a value for every ship or board that it applies to."""
    scores = outputs.scores.masked_fill(~examples.legal, -torch.inf)
    parts = {"move_loss": functional.cross_entropy(scores, examples.moves, reduction="none")}
    if len(outputs.spawn):
        cross_entropy = functional.binary_cross_entropy_with_logits
        spawns = cross_entropy(outputs.spawn, examples.spawn.float(), reduction="none")
        parts["site_loss"] = cross_entropy(outputs.sites, examples.sites.float(), reduction="none")
        parts["spawn_loss"] = spawns[examples.can_spawn]
    return parts


def validate(network: UNet, batches: Iterable[Examples]) -> dict[str, float]:
    """The share of moves that it gets right, that of the most common move, and the mean losses."""
    rows = []
    with torch.inference_mode():
        for examples in batches:
            outputs = network(examples.planes, examples.cells)
            chosen = outputs.scores.masked_fill(~examples.legal, -torch.inf).argmax(1)
            hits = (chosen == examples.moves).float()
            rows.append({"moves": examples.moves, "accuracy": hits, **losses(outputs, examples)})
    columns = {name: torch.cat([row[name] for row in rows]).cpu() for name in rows[0]}
    moves = columns.pop("moves").numpy()
    commonest = np.bincount(moves, minlength=1).max() / max(len(moves), 1)
    return {name: _mean(it).item() for name, it in columns.items()} | {
        "commonest": float(commonest)
    }


def _mean(values: Tensor) -> Tensor:
    """0 for a batch that has no ship, or no player that can pay for one."""
    return values.sum() / max(len(values), 1)
