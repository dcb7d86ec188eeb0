// What the Rust side packs into a page (src/page), and the page's own plain types.
// Moment m is the position before turn m + 1. A cell is y * width + x.

interface Chronicle {
  source: string;
  engine: string;
  snapshotHeader: string;
  seed: number;
  width: number;
  height: number;
  hold: number;
  richestCell: number;
  halite: number[];
  /** For each turn, pairs of a cell and what it gained. */
  changes: number[][];
  players: Seat[];
  structures: Structure[];
  ships: Voyage[];
  incidents: Incident[];
  ledger: Account[];
  /** Why the ledger is empty. */
  rejection: string | null;
}

interface Seat {
  name: string;
  rank: number;
  score: number;
  bank: number[];
  terminated: number | null;
}

interface Structure {
  owner: number;
  cell: number;
  since: number;
  shipyard: boolean;
}

/** A ship's life. Its lists are indexed by age, which is the moment less `first`. */
interface Voyage {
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
  /** An index into the incidents. */
  fate: number | null;
}

/** Something that happened in the turn after `moment`. */
interface Incident {
  kind: "wreck" | "dropoff" | "capture";
  moment: number;
  cell: number;
  host: number | null;
  ships: { id: number; owner: number; cargo: number }[];
}

interface Account {
  key: string;
  label: string;
  meaning: string;
  sign: number;
  /** By seat, and then by moment. */
  amounts: number[][];
}

interface Flog {
  name: string;
  texts: string[];
  /** For each turn, runs of four: a cell, and its message, colour and topic among the texts. */
  turns: Record<number, number[]>;
}

interface Library {
  title: string;
  games: Listing[];
}

interface Listing {
  number: number;
  label: string;
  size: [number, number];
  seed: number;
  players: [name: string, rank: number, score: number][];
  problem: string | null;
}

interface Remark {
  cell: number;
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

type Category = "collision" | "self" | "pile-up" | "dropoff" | "capture";
type Point = [x: number, y: number];
type Child = Node | string | false | null;
type Pen = CanvasRenderingContext2D;

/** All that the user has chosen. */
interface Choices {
  moment: number;
  /** How far ships have sailed towards the next moment, from 0 to 1. */
  phase: number;
  playing: boolean;
  /** In turns a second. */
  speed: number;
  ship: Voyage | null;
  cell: number | null;
  incident: Incident | null;
  follow: boolean;
  /** The point of the map in the middle of the board. */
  centre: Point;
  zoom: number;
  /** The board's size in CSS pixels. */
  frame: Point;
  pointer: Point | null;
  ground: string;
  /** The player of the heat maps, or -1 for all. */
  heatOf: number;
  moves: string;
  tab: string;
  showThoughts: boolean;
  /** The f-logs' remarks on this moment that pass the filters. */
  remarks: Remark[];
}
