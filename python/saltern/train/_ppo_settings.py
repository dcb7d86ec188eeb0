"""The settings of every trainer that uses PPO."""

import dataclasses

from saltern._checks import MAX_PLAYERS, MAX_SEED, MAX_SIDE, MAX_TURNS
from saltern._fleet import FleetRules
from saltern.train._settings import setting


@dataclasses.dataclass(frozen=True)
class Settings:
    start: str = setting("", "weights or a built-in bot to go on from; else a new network")
    seed: int = setting(1, "of the maps, the first weights and every draw", 0, MAX_SEED)
    rounds: int = setting(200, "the rounds in all", 1, 10**9)
    minutes: float = setting(0.0, "train for so long by the clock, in place of --rounds", 0.0, 1e6)
    games: int = setting(2, "the games in a round", 1, 4096)
    size: int = setting(32, "the side of the maps", 8, MAX_SIDE)
    players: int = setting(2, "the players in a game", 1, MAX_PLAYERS)
    four_players: float = setting(
        0.0, "the share of the training games with four instead", 0.0, 1.0
    )
    turns: int = setting(400, "the length of a game, or with 0 the contest's", 0, MAX_TURNS)
    opponent: tuple[str, ...] = setting(
        (), "a bot or a shell command to train against; may be repeated"
    )
    pool: float = setting(0.0, "the share of the games against those and past selves", 0.0, 1.0)

    ships: int = setting(25, "a player buys ships while it has fewer", 1, 10_000)
    spawn_until: float = setting(0.5, "and only in this share of the game", 0.0, 1.0)
    spawn_halite: int = setting(0, "and while the map has this much for each ship", 0, 10**6)
    dropoff_ships: int = setting(
        0, "the ships for each structure before a dropoff; 0 builds none", 0, 10_000
    )
    dropoff_halite: int = setting(200, "the mean halite that a dropoff needs around it", 0, 10**6)
    avoid_collisions: bool = setting(True, "keep own ships apart by an assignment")

    shaping: float = setting(0.8, "the share of cargo that is paid in advance", 0.0, 1.0)
    trades: float = setting(
        0.0, "the weight of cargo when ships collide in a duel; 0 counts only own losses", 0.0, 10.0
    )
    concessions: float = setting(
        0.0, "the share that a ship is charged of the bonus that it gives to enemies", 0.0, 10.0
    )
    depletion: float = setting(
        0.0, "and of what the halite that it mines would later have added to its lead", 0.0, 10.0
    )
    interest: float = setting(
        0.0, "and of 1.5%% of its cargo a turn, while money buys ships", 0.0, 10.0
    )
    neighbours: float = setting(
        0.0, "the weight of the advantages of the ships nearby, the enemies' as a loss", 0.0, 1.0
    )
    gamma: float = setting(0.98, "the discount", 0.0, 1.0)
    gae_lambda: float = setting(0.9, "the decay of later errors in an advantage", 0.0, 1.0)
    epochs: int = setting(1, "the passes over a round's games", 1, 100)
    keep: float = setting(
        1.0, "learn from about this share of the steps, mostly those that teach most", 0.001, 1.0
    )
    precision: str = setting(
        "float32",
        "of the updates; auto is bfloat16 on a CPU that has instructions for it",
        *("float32", "bfloat16", "auto"),
    )
    batch: int = setting(64, "the boards in an update, or for fleet the ships", 1, 65_536)
    rate: float = setting(0.0001, "the learning rate, which falls evenly to 0", 0.0, 1.0)
    critic_rate: float = setting(0.003, "that of the critic, which always starts anew", 0.0, 1.0)
    clip: float = setting(0.2, "the change in a move's chance that an update may use", 0.0, 1.0)
    entropy: float = setting(0.0, "the reward for uncertain moves, at the start", 0.0, 1.0)
    final_entropy: float = setting(
        0.0, "and at the end; below 0 it makes the bot decisive", -1.0, 1.0
    )
    anchor: float = setting(0.1, "the cost of straying from the weights of --start", 0.0, 100.0)

    checkpoints: int = setting(20, "how often to validate and save", 1, 100_000)
    against: str = setting("priority", "the bot or the shell command to validate against")
    validation: int = setting(8, "the games of a validation", 1, 10_000)
    gate: int = setting(
        0,
        "the most games for beating the best weights; 0 goes by validation halite",
        0,
        10_000,
    )

    @property
    def sizes(self) -> range:
        return range(self.size, self.size + 1)

    @property
    def rules(self) -> FleetRules:
        names = (field.name for field in dataclasses.fields(FleetRules))
        return FleetRules(**{name: getattr(self, name) for name in names})
