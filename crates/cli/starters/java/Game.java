import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Pattern;

/** The game as a bot sees it, and the talk with the engine. You should not need to change this. */
final class Game {
    static final String SPAWN = "g";

    /** x grows to the east, and y to the south. */
    record Cell(int x, int y) {}

    enum Direction {
        STAY('o', 0, 0), NORTH('n', 0, -1), SOUTH('s', 0, 1), EAST('e', 1, 0), WEST('w', -1, 0);

        final char letter;
        final int dx, dy;

        Direction(char letter, int dx, int dy) {
            this.letter = letter;
            this.dx = dx;
            this.dy = dy;
        }
    }

    record Ship(int id, Cell cell, int cargo) {
        String move(Direction way) {
            return "m " + id + " " + way.letter;
        }

        String construct() {
            return "c " + id;
        }
    }

    static final class Player {
        Cell shipyard;
        int bank;
        final List<Ship> ships = new ArrayList<>();
        final List<Cell> dropoffs = new ArrayList<>();
    }

    /** The constants that are whole numbers, such as "DROPOFF_COST". */
    final Map<String, Integer> constants = new HashMap<>();
    final List<Player> players = new ArrayList<>();
    final Player me;
    final int seat, width, height;
    int turn;

    private final BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
    private final int[][] rows;
    private PrintStream flog;

    /** Answers each turn with the commands from {@code play}, until the game ends. */
    static void run(String name, Function<Game, List<String>> play) throws IOException {
        // The engine reads stdout, so what the bot prints is sent to stderr.
        PrintStream engine = System.out;
        System.setOut(System.err);
        Game game = new Game();
        engine.println(name);
        while (game.readTurn()) {
            engine.println(String.join(" ", play.apply(game)));
        }
    }

    int halite(Cell cell) {
        return rows[cell.y()][cell.x()];
    }

    /** This turn included. */
    int turnsLeft() {
        return constants.get("MAX_TURNS") - turn + 1;
    }

    /** The map wraps at every edge. */
    Cell shift(Cell cell, int dx, int dy) {
        return new Cell(Math.floorMod(cell.x() + dx, width), Math.floorMod(cell.y() + dy, height));
    }

    Cell step(Cell cell, Direction way) {
        return shift(cell, way.dx, way.dy);
    }

    int distance(Cell a, Cell b) {
        int dx = Math.abs(a.x() - b.x()), dy = Math.abs(a.y() - b.y());
        return Math.min(dx, width - dx) + Math.min(dy, height - dy);
    }

    boolean canMove(Ship ship) {
        return ship.cargo() >= halite(ship.cell()) / constants.get("MOVE_COST_RATIO");
    }

    /** Writes a remark about a cell to seat-N.flog, for {@code saltern view --flog}. */
    void log(Cell cell, String text) {
        String separator = flog == null ? "[\n" : ",\n";
        try {
            if (flog == null) flog = new PrintStream("seat-" + seat + ".flog", StandardCharsets.UTF_8);
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
        String escaped = text.replaceAll("[\"\\\\]", "\\\\$0").replaceAll("\\p{Cntrl}", " ");
        String place = "\"t\":" + turn + ",\"x\":" + cell.x() + ",\"y\":" + cell.y();
        flog.print(separator + "{" + place + ",\"msg\":\"" + escaped + "\"}");
    }

    private Game() throws IOException {
        Pattern.compile("\"(\\w+)\": ?(\\d{1,9})[,}]").matcher(input.readLine()).results()
                .forEach(match -> constants.put(match.group(1), Integer.valueOf(match.group(2))));
        int[] seats = numbers();
        seat = seats[1];
        while (players.size() < seats[0]) {
            Player player = new Player();
            player.shipyard = cellAfterId(numbers());
            players.add(player);
        }
        me = players.get(seat);
        int[] size = numbers();
        width = size[0];
        height = size[1];
        rows = new int[height][];
        for (int y = 0; y < height; y++) rows[y] = numbers();
    }

    private boolean readTurn() throws IOException {
        String line = input.readLine();
        if (line == null) return false;
        turn = Integer.parseInt(line.trim());
        for (Player player : players) {
            int[] counts = numbers();
            player.bank = counts[3];
            player.ships.clear();
            while (player.ships.size() < counts[1]) {
                int[] ship = numbers();
                player.ships.add(new Ship(ship[0], cellAfterId(ship), ship[3]));
            }
            player.ships.sort(Comparator.comparingInt(Ship::id));
            player.dropoffs.clear();
            while (player.dropoffs.size() < counts[2]) player.dropoffs.add(cellAfterId(numbers()));
        }
        for (int changes = numbers()[0]; changes > 0; changes--) {
            int[] change = numbers();
            rows[change[1]][change[0]] = change[2];
        }
        return true;
    }

    private static Cell cellAfterId(int[] numbers) {
        return new Cell(numbers[1], numbers[2]);
    }

    private int[] numbers() throws IOException {
        return Arrays.stream(input.readLine().trim().split(" ")).mapToInt(Integer::parseInt).toArray();
    }
}
