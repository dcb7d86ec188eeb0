// The game as a bot sees it, and the talk with the engine. You should not need to change this.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <string>
#include <tuple>
#include <vector>

namespace halite {

// x grows to the east, and y to the south.
struct Cell {
    int x = 0, y = 0;

    bool operator==(Cell other) const { return x == other.x && y == other.y; }
    bool operator!=(Cell other) const { return !(*this == other); }
    bool operator<(Cell other) const { return std::tie(x, y) < std::tie(other.x, other.y); }
};

struct Direction {
    char letter;
    int dx, dy;
};

inline constexpr Direction STAY{'o', 0, 0}, NORTH{'n', 0, -1}, SOUTH{'s', 0, 1}, EAST{'e', 1, 0},
    WEST{'w', -1, 0};
inline constexpr Direction DIRECTIONS[] = {STAY, NORTH, SOUTH, EAST, WEST};

using Command = std::string;
inline const Command SPAWN = "g";

struct Ship {
    int id = 0;
    Cell cell;
    int cargo = 0;

    Command move(Direction way) const { return "m " + std::to_string(id) + ' ' + way.letter; }
    Command construct() const { return "c " + std::to_string(id); }
};

struct Player {
    Cell shipyard;
    int bank = 0;
    std::vector<Ship> ships;
    std::vector<Cell> dropoffs;
};

class Game {
public:
    int width = 0, height = 0, turn = 0, seat = 0;
    std::vector<Player> players;

    // Reads the engine's greeting, and answers with the bot's name.
    explicit Game(const std::string& name) {
        std::ios::sync_with_stdio(false);
        std::getline(std::cin, constants);
        players.resize(read_number());
        seat = read_number();
        for (Player& player : players) {
            read_number();
            player.shipyard = read_cell();
        }
        width = read_number();
        height = read_number();
        cells.resize(width * height);
        std::generate(cells.begin(), cells.end(), read_number);
        move_cost_ratio = constant("MOVE_COST_RATIO");
        std::cout << name << std::endl;
    }

    // Reads the next turn, or returns false when the game is over.
    bool next_turn() {
        if (!(std::cin >> turn)) return false;
        for (Player& player : players) {
            read_number();
            player.ships.resize(read_number());
            player.dropoffs.resize(read_number());
            player.bank = read_number();
            for (Ship& ship : player.ships) ship = {read_number(), read_cell(), read_number()};
            std::sort(player.ships.begin(), player.ships.end(),
                      [](const Ship& a, const Ship& b) { return a.id < b.id; });
            for (Cell& dropoff : player.dropoffs) {
                read_number();
                dropoff = read_cell();
            }
        }
        for (int changes = read_number(); changes > 0; --changes) {
            Cell cell = read_cell();
            cells[cell.y * width + cell.x] = read_number();
        }
        return true;
    }

    // The engine reads std::cout, so print anything else to std::cerr.
    void send(const std::vector<Command>& commands) const {
        flog.flush();
        for (const Command& command : commands) std::cout << command << ' ';
        std::cout << std::endl;
    }

    const Player& me() const { return players[seat]; }
    int halite(Cell cell) const { return cells[cell.y * width + cell.x]; }
    bool can_move(const Ship& ship) const { return ship.cargo >= halite(ship.cell) / move_cost_ratio; }

    // This turn included.
    int turns_left() const { return constant("MAX_TURNS") - turn + 1; }

    // A whole number among the game's constants, such as "DROPOFF_COST".
    int constant(const std::string& name) const {
        size_t key = constants.find('"' + name + '"');
        return std::stoi(constants.substr(constants.find(':', key) + 1));
    }

    // The map wraps at every edge.
    Cell shift(Cell cell, int dx, int dy) const {
        return {((cell.x + dx) % width + width) % width, ((cell.y + dy) % height + height) % height};
    }

    Cell step(Cell cell, Direction way) const { return shift(cell, way.dx, way.dy); }

    int distance(Cell a, Cell b) const {
        int dx = std::abs(a.x - b.x), dy = std::abs(a.y - b.y);
        return std::min(dx, width - dx) + std::min(dy, height - dy);
    }

    // Writes a remark about a cell to seat-N.flog, for `saltern view --flog`.
    void log(Cell cell, std::string text) const {
        const char* separator = flog.is_open() ? ",\n" : "[\n";
        if (!flog.is_open()) flog.open("seat-" + std::to_string(seat) + ".flog", std::ios::binary);
        std::replace_if(text.begin(), text.end(), [](unsigned char c) { return c < ' '; }, ' ');
        flog << separator << "{\"t\":" << turn << ",\"x\":" << cell.x << ",\"y\":" << cell.y
             << ",\"msg\":" << std::quoted(text) << '}';
    }

private:
    std::string constants;
    std::vector<int> cells;
    int move_cost_ratio = 1;
    mutable std::ofstream flog;

    static int read_number() {
        int number = 0;
        std::cin >> number;
        return number;
    }

    static Cell read_cell() { return {read_number(), read_number()}; }
};

}  // namespace halite
