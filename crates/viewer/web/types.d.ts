// What the Rust side packs into a page (src/game and src/list.rs), and the page's own plain types.
// Moment m is the position before turn m + 1. A cell is y * width + x.

interface PageData {
  name: string;
  back: string | null;
  notes: string[];
  /** The replay's path as a word of a command line. */
  file: string | null;
  engine: string;
  snapshotHeader: string;
  seed: number;
  width: number;
  height: number;
  capacity: number;
  maxCellHalite: number;
  halite: number[];
  /** For each turn, pairs of a cell and what it gained. */
  changes: number[][];
  players: PlayerData[];
  structures: Structure[];
  ships: ShipHistory[];
  events: GameEvent[];
  ledger: LedgerEntry[];
  /** Why the ledger is empty. */
  rejection: string | null;
}

interface PlayerData {
  name: string;
  rank: number;
  score: number;
  bank: number[];
  /** These two are turns. */
  terminated: number | null;
  eliminated: number | null;
}

interface Structure {
  owner: number;
  cell: number;
  since: number;
  shipyard: boolean;
}

/** A ship's life. Its lists are indexed by age, which is the moment less `first`. */
interface ShipHistory {
  id: number;
  owner: number;
  first: number;
  cells: number[];
  cargo: number[];
  inspired: string;
  orders: string;
  mined: number[];
  bonus: number[];
  deliveries: [moment: number, amount: number][];
  /** An index into the events. */
  fate: number | null;
}

/** Something that happened in the turn after `moment`. */
interface GameEvent {
  kind: EventKind;
  moment: number;
  cell: number;
  beneficiary: number | null;
  ships: { id: number | null; owner: number; cargo: number }[];
}

interface LedgerEntry {
  key: string;
  label: string;
  meaning: string;
  sign: number;
  /** By seat, and then by moment. */
  amounts: number[][];
}

interface Flog {
  name: string;
  seat: number | null;
  /** Whether the player in that seat wrote it, and not another bot in a rerun. */
  own: boolean;
  texts: string[];
  /** For each text, the ships that it names. */
  ships: number[][];
  /** For each turn, runs of four: a cell, and its message, colour and topic among the texts. */
  turns: Record<number, number[]>;
}

interface Analysis {
  /** In thousandths, by seat and then by moment. */
  chances: number[][];
  scores: number[][];
  reviews: SeatReview[];
  champion: ChampionOrders[];
  notes: string[];
}

interface SeatReview {
  seat: number;
  /** HTML, with a link for each example. */
  findings: string;
  examples: Example[];
  turning_points: {
    first_turn: number;
    last_turn: number;
    before: number;
    after: number;
    why: string;
  }[];
  notes: string[];
}

/** The words of an example or of a turning point, and the turns that they are about. */
interface Note {
  first: number;
  last: number;
  text: string;
}

interface Example {
  finding: [number: number, title: string];
  turn: number;
  x: number;
  y: number;
  ship: number | null;
  text: string;
}

interface ChampionOrders {
  seat: number;
  spawns: string;
  ships: Record<number, ShipOrders | undefined>;
}

interface ShipOrders {
  orders: string;
  plans: [age: number, plan: Plan][];
}

interface Plan {
  /** Why the order does not lead to the target, or why there is none. */
  reason?: string;
  target?: [purpose: string, cell: number];
}

interface GameList {
  title: string;
  games: ListedGame[];
  /** In the list of a review, one for each game. */
  summaries: GameSummary[];
}

interface GameSummary {
  seat: number;
  /** In percent. */
  chances: number[];
  finding: [title: string, cost: number] | null;
  command: string | null;
}

interface ListedGame {
  id: string;
  number: number;
  label: string;
  size: [number, number];
  seed: number;
  players: ListedPlayer[];
  problem: string | null;
}

interface ListedPlayer {
  name: string;
  rank: number;
  score: number;
  fault: string | null;
}

/** Who wrote an f-log. */
interface Author {
  name: string;
  seat: number | null;
}

interface Remark {
  author: Author;
  cell: number;
  ships: number[];
  message: string;
  colour: string;
  topic: string;
}

/** From one delivery to the next. The last may end with nothing delivered. */
interface Trip {
  from: number;
  to: number;
  delivered: number | null;
}

type EventKind = "collision" | "self_collision" | "pile_up" | "dropoff" | "capture";
type Point = [x: number, y: number];
type Child = Node | string | false | null;
type Context = CanvasRenderingContext2D;

/** All that the user has chosen. */
interface ViewState {
  moment: number;
  /** How far ships have moved towards the next moment, from 0 to 1. */
  phase: number;
  playing: boolean;
  /** In turns a second. */
  speed: number;
  ship: ShipHistory | null;
  cell: number | null;
  /** The event last visited, from which the next is counted. */
  event: GameEvent | null;
  follow: boolean;
  /** The point of the map in the middle of the board. */
  centre: Point;
  zoom: number;
  /** The board's size in CSS pixels. */
  boardSize: Point;
  pointer: Point | null;
  shading: string;
  /** The player of the heat maps, or -1 for all. */
  heatOf: number;
  moves: string;
  tab: string;
  showThoughts: boolean;
  /** The f-logs' remarks on this moment that pass the filters. */
  remarks: Remark[];
  /** How many do not, and why, or nothing. */
  hiddenRemarks: string;
  /** It arrives after the game is drawn. */
  analysis: Analysis | null;
  reviewSeat: number | null;
  /** The example last visited. */
  example: Example | null;
  note: Note | null;
}
