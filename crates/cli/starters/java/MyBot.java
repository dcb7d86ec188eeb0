import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** A first Halite III bot: each ship mines a rich cell nearby, and comes home when it is full. */
public final class MyBot {
    static final int FULL = 900; // A ship with this much cargo goes home.
    static final int POOR = 50; // A cell with less halite than this is not worth mining.
    static final int SIGHT = 6; // How far a ship looks for a better cell.
    static final int LAST_SPAWN = 200; // With fewer turns left, a new ship would not earn its price.

    private final Set<Integer> returning = new HashSet<>();

    record Plan(Game.Ship ship, Game.Cell target) {}

    public static void main(String[] args) throws IOException {
        Game.run("starter", new MyBot()::play);
    }

    List<String> play(Game game) {
        Game.Player me = game.me;
        Set<Game.Cell> claimed = new HashSet<>();
        List<Plan> plans = new ArrayList<>();
        for (Game.Ship ship : me.ships) plans.add(new Plan(ship, chooseTarget(game, ship, claimed)));

        // Two ships on one cell both sink, so each takes a cell that no other has taken. Those that
        // stay choose first, and then the one on the shipyard, which others may be waiting to enter.
        plans.sort(Comparator.comparing((Plan plan) -> !plan.target().equals(plan.ship().cell()))
                .thenComparing(plan -> !plan.ship().cell().equals(me.shipyard)));
        List<String> commands = new ArrayList<>();
        Set<Game.Cell> taken = new HashSet<>();
        for (Plan plan : plans) {
            Game.Direction direction = steer(game, plan.ship().cell(), plan.target(), taken);
            taken.add(game.step(plan.ship().cell(), direction));
            commands.add(plan.ship().move(direction));
        }

        boolean affordable = me.bank >= game.constants.get("NEW_ENTITY_ENERGY_COST");
        if (affordable && game.turnsLeft() > LAST_SPAWN && !taken.contains(me.shipyard)) {
            commands.add(Game.SPAWN);
        }
        return commands;
    }

    /** Where the ship wants to be. No two ships go to mine the same cell. */
    Game.Cell chooseTarget(Game game, Game.Ship ship, Set<Game.Cell> claimed) {
        Game.Cell home = game.me.shipyard;
        if (ship.cell().equals(home)) {
            returning.remove(ship.id());
        } else if (ship.cargo() >= FULL) {
            returning.add(ship.id());
        }

        Game.Cell target = ship.cell();
        if (game.canMove(ship)) {
            if (returning.contains(ship.id())) return home;
            if (game.halite(ship.cell()) < POOR) target = bestCell(game, ship.cell(), claimed);
        }
        claimed.add(target);
        return target;
    }

    /** The unclaimed cell in sight with the most halite for its distance. */
    static Game.Cell bestCell(Game game, Game.Cell from, Set<Game.Cell> claimed) {
        Game.Cell best = from;
        double bestWorth = -1;
        for (int dy = -SIGHT; dy <= SIGHT; dy++) {
            for (int dx = -SIGHT; dx <= SIGHT; dx++) {
                Game.Cell cell = game.shift(from, dx, dy);
                double worth = game.halite(cell) / (game.distance(from, cell) + 1.0);
                if (worth > bestWorth && !claimed.contains(cell) && !cell.equals(game.me.shipyard)) {
                    best = cell;
                    bestWorth = worth;
                }
            }
        }
        return best;
    }

    /** The direction that ends nearest to the target, on a cell that is not taken. */
    static Game.Direction steer(Game game, Game.Cell cell, Game.Cell target, Set<Game.Cell> taken) {
        return Arrays.stream(Game.Direction.values())
                .filter(way -> !taken.contains(game.step(cell, way)))
                .min(Comparator.comparingInt(way -> game.distance(game.step(cell, way), target)))
                .orElse(Game.Direction.STAY);
    }
}
