// The list of games, with its search and order in the address.

import { bands } from "#chances";
import { byId, el, fill, onClick, typedById } from "#dom";
import { plural, whole } from "#numbers";
import { badge, colourOf } from "#players";
import { contains, normalised } from "#search";

/** @typedef {{ game: ListedGame, summary?: GameSummary, text: string, names: string[] }} Row The texts are normalised. */

const GAMES_AT_A_TIME = 200;

/** The winner's lead over the runner-up, or NaN if there is none. @type {(game: ListedGame) => number} */
function marginOf({ players }) {
  const [first, second] = players.toSorted((a, b) => a.rank - b.rank);
  return second ? first.score - second.score : Number.NaN;
}

/** @type {(sign: number) => (a: ListedGame, b: ListedGame) => number} */
const byMargin = (sign) => (a, b) => {
  const [first, second] = [marginOf(a), marginOf(b)];
  return sign * (first - second) || Number(Number.isNaN(first)) - Number(Number.isNaN(second));
};

const collator = new Intl.Collator("en", { numeric: true });

/** @type {Record<string, (a: ListedGame, b: ListedGame) => number>} */
const ORDERS = {
  first: (a, b) => a.number - b.number,
  last: (a, b) => b.number - a.number,
  name: (a, b) => collator.compare(a.label, b.label),
  closest: byMargin(1),
  widest: byMargin(-1),
};

/** As the arena counts it: a bot that was terminated has not won, even alone. @type {(player: ListedPlayer) => boolean} */
const hasWon = ({ rank, fault }) => rank === 1 && fault === null;

/** @type {(game: ListedGame) => string} */
const mapOf = ({ size, seed, players }) =>
  players.length > 0 ? `${players.length}p · ${size.join(" × ")} · seed ${seed}` : "";

/** @type {(player: ListedPlayer) => string} */
const faultOf = ({ fault }) => (fault === null ? "" : `terminated: ${fault}`);

/** @type {(game: ListedGame) => string} */
const problemOf = ({ problem }) => (problem === null ? "" : `Cannot be opened: ${problem}`);

/** A game with all the text that the list shows of it. @type {(game: ListedGame, summary?: GameSummary) => Row} */
function rowOf(game, summary) {
  const results = game.players.flatMap((player) => [player.name, player.score, faultOf(player)]);
  const parts = [`#${game.number}`, game.label, mapOf(game), problemOf(game), ...results];
  const names = game.players.map((player) => normalised(player.name));
  return { game, summary, text: normalised([...parts, summary?.finding].join(" | ")), names };
}

/**
 * Splits a search into tests that a game must all pass.
 * @param {string} search
 * @param {string[]} names those of all players, longest first
 */
function parseSearch(search, names) {
  /** @type {((row: Row) => boolean)[]} */
  const tests = [];
  for (let rest = normalised(search); rest; ) {
    const result = /^(won|lost): ?/.exec(rest);
    rest = rest.slice(result?.[0].length);
    const name = result && names.find((known) => known && beginsWithWords(rest, known));
    const [written, quoted] = name
      ? [name]
      : (/^(?:"([^"]*)"?|(?:run|game|seed) \d+\b|\S+)/.exec(rest) ?? [""]);
    const term = quoted ?? written;
    rest = rest.slice(written.length).trim();
    if (!result) tests.push((row) => contains(row.text, term));
    else tests.push(resultTest(result[1] === "won", nameTest(term, names, quoted !== undefined)));
  }
  return tests;
}

/** @type {(text: string, words: string) => boolean} */
const beginsWithWords = (text, words) => `${text} `.startsWith(`${words} `);

/**
 * Which bots `term` means. A bot's name also means its versions, so "teccles" finds "teccles v6",
 * unless it is in quotes. Any other text means all the names that contain it.
 * @type {(term: string, names: string[], isQuoted: boolean) => (name: string) => boolean}
 */
function nameTest(term, names, isQuoted) {
  if (!names.includes(term)) return (name) => name.includes(term);
  return (name) => (isQuoted ? name === term : beginsWithWords(name, term));
}

/** A bot has won if any copy of it has. @type {(won: boolean, isMeant: (name: string) => boolean) => (row: Row) => boolean} */
const resultTest =
  (won, isMeant) =>
  ({ game, names }) =>
    names
      .filter(isMeant)
      .some((name) => won === game.players.filter((_, seat) => names[seat] === name).some(hasWon));

/** @type {(summary: GameSummary, players: number) => HTMLElement} */
function summaryLine({ seat, chances, finding, command }, players) {
  const graph = players > 1 && bands([chances.map((chance) => chance / 100)], [colourOf(seat)]);
  const words = finding ? `${finding[0]}: ${whole(finding[1])}` : "No findings";
  return el("span", "summary", graph, words, command && el("code", {}, command));
}

/** @type {(row: Row, query: string) => HTMLElement} */
function gameRow({ game, summary }, query) {
  const results = game.players
    .map((player, seat) => ({ player, seat }))
    .sort((a, b) => a.player.rank - b.player.rank)
    .map(({ player, seat }) =>
      el(
        "span",
        hasWon(player) ? "result won" : "result",
        badge(seat, player.name),
        el("span", {}, whole(player.score)),
        player.fault !== null && el("span", "fault", faultOf(player)),
      ),
    );
  const problem = game.problem !== null && el("span", "fault", problemOf(game));
  const parts = [
    el("span", "quiet", `${game.number}`),
    el("span", "label", el("bdi", {}, game.label), el("small", {}, mapOf(game))),
    el(
      "span",
      "results",
      ...results,
      problem,
      summary ? summaryLine(summary, game.players.length) : null,
    ),
  ];
  if (problem || summary?.command) return el("div", "listing", ...parts);
  // The game's page hands the search back through its link to the list.
  const address = (/** @type {string} */ field) =>
    `?${new URLSearchParams({ [field]: game.id })}${query && `&${query}`}`;
  // The browser's Back button then returns to this row too.
  const onclick = () => history.replaceState(null, "", address("at"));
  return el("a", { className: "listing", href: address("game"), onclick }, ...parts);
}

/** @type {(list: GameList) => void} */
export function showList({ title, games, summaries }) {
  const search = typedById("search", HTMLInputElement);
  const order = typedById("order", HTMLSelectElement);
  const rows = games.map((game, index) => rowOf(game, summaries[index]));
  const names = [...new Set(rows.flatMap((row) => row.names))].sort((a, b) => b.length - a.length);
  let limit = GAMES_AT_A_TIME;
  const query = () => {
    const fields = Object.entries({ q: search.value, order: order.value.replace(/^first$/, "") });
    return `${new URLSearchParams(fields.filter(([, value]) => value))}`;
  };
  const matches = () => {
    const tests = parseSearch(search.value, names);
    const found = rows.filter((row) => tests.every((test) => test(row)));
    return found.sort((a, b) => ORDERS[order.value](a.game, b.game));
  };
  const update = () => {
    const found = matches();
    const shown = found.slice(0, limit);
    const none = games.length > 0 ? `No game matches “${search.value}”.` : "There are no games.";
    fill(byId("listings"), [
      ...shown.map((row) => gameRow(row, query())),
      shown.length === 0 && el("p", "empty", none),
    ]);
    byId("more").hidden = found.length <= limit;
    const share = found.length < games.length ? `${whole(found.length)} of ` : "";
    byId("facts").textContent = share + plural(games.length, "game");
  };
  search.oninput = order.onchange = () => {
    update();
    history.replaceState(null, "", location.pathname + (query() && `?${query()}`));
  };
  onClick("more", () => {
    limit += GAMES_AT_A_TIME;
    update();
  });

  const fields = new URLSearchParams(location.search);
  const sorting = fields.get("order") ?? "";
  search.value = fields.get("q") ?? "";
  order.value = Object.hasOwn(ORDERS, sorting) ? sorting : "first";
  if (fields.has("game")) showProblem(games, fields.get("game") ?? "");
  document.title = `${title} · Saltern`;
  byId("source").textContent = title;
  byId("library").prepend(document.getElementById("report") ?? "");
  byId("library").hidden = false;
  document.documentElement.classList.remove("dark");

  const place = matches().findIndex((row) => row.game.id === fields.get("at"));
  limit *= Math.max(1, Math.ceil((place + 1) / GAMES_AT_A_TIME));
  update();
  const row = byId("listings").children[place];
  if (row instanceof HTMLElement) {
    history.scrollRestoration = "manual";
    row.scrollIntoView({ block: "center" });
    row.focus();
  }
}

/** Says why the game that the address asks for is not in the page. @type {(games: ListedGame[], id: string) => void} */
function showProblem(games, id) {
  const reason = games.find((game) => game.id === id)?.problem;
  byId("problem").textContent =
    `Game ${id} cannot be opened: ${reason ?? "this page does not hold it"}`;
  byId("problem").hidden = false;
}
