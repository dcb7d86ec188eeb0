// A first Halite III bot: each ship mines a rich cell nearby, and comes home when it is full.

#include <map>
#include <set>

#include "halite.hpp"

using namespace halite;

constexpr int FULL = 900;        // A ship with this much cargo goes home.
constexpr int POOR = 50;         // A cell with less halite than this is not worth mining.
constexpr int SIGHT = 6;         // How far a ship looks for a better cell.
constexpr int LAST_SPAWN = 200;  // With fewer turns left, a new ship would not earn its price.

std::set<int> returning;

// The unclaimed cell in sight with the most halite for its distance.
Cell best_cell(const Game& game, Cell from, const std::set<Cell>& claimed) {
    Cell best = from;
    double best_worth = -1;
    for (int dy = -SIGHT; dy <= SIGHT; ++dy) {
        for (int dx = -SIGHT; dx <= SIGHT; ++dx) {
            Cell cell = game.shift(from, dx, dy);
            double worth = game.halite(cell) / (game.distance(from, cell) + 1.0);
            if (worth > best_worth && !claimed.count(cell) && cell != game.me().shipyard) {
                best = cell;
                best_worth = worth;
            }
        }
    }
    return best;
}

// Where the ship wants to be. No two ships go to mine the same cell.
Cell choose_target(const Game& game, const Ship& ship, std::set<Cell>& claimed) {
    Cell home = game.me().shipyard;
    if (ship.cell == home) {
        returning.erase(ship.id);
    } else if (ship.cargo >= FULL) {
        returning.insert(ship.id);
    }

    Cell target = ship.cell;
    if (game.can_move(ship)) {
        if (returning.count(ship.id)) return home;
        if (game.halite(ship.cell) < POOR) target = best_cell(game, ship.cell, claimed);
    }
    claimed.insert(target);
    return target;
}

// The direction that ends nearest to the target, on a cell that is not taken.
Direction steer(const Game& game, Cell cell, Cell target, const std::set<Cell>& taken) {
    Direction best = STAY;
    int nearest = game.width + game.height;
    for (Direction way : DIRECTIONS) {
        Cell next = game.step(cell, way);
        if (!taken.count(next) && game.distance(next, target) < nearest) {
            best = way;
            nearest = game.distance(next, target);
        }
    }
    return best;
}

std::vector<Command> play(const Game& game) {
    const Player& me = game.me();
    std::set<Cell> claimed;
    std::map<int, Cell> targets;
    for (const Ship& ship : me.ships) targets[ship.id] = choose_target(game, ship, claimed);

    // Two ships on one cell both sink, so each takes a cell that no other has taken. Those that
    // stay choose first, and then the one on the shipyard, which others may be waiting to enter.
    auto priority = [&](const Ship& ship) {
        return std::tuple(targets[ship.id] != ship.cell, ship.cell != me.shipyard, ship.id);
    };
    std::vector<Ship> ships = me.ships;
    std::sort(ships.begin(), ships.end(),
              [&](const Ship& a, const Ship& b) { return priority(a) < priority(b); });
    std::vector<Command> commands;
    std::set<Cell> taken;
    for (const Ship& ship : ships) {
        Direction direction = steer(game, ship.cell, targets[ship.id], taken);
        taken.insert(game.step(ship.cell, direction));
        commands.push_back(ship.move(direction));
    }

    bool affordable = me.bank >= game.constant("NEW_ENTITY_ENERGY_COST");
    if (affordable && game.turns_left() > LAST_SPAWN && !taken.count(me.shipyard)) {
        commands.push_back(SPAWN);
    }
    return commands;
}

int main() {
    Game game("starter");
    while (game.next_turn()) game.send(play(game));
}
