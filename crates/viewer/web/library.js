// The list of the games in a folder or a database.

import { area, el, fill, onClick, part } from "./dom.js";
import { counted, whole } from "./numbers.js";
import { badge } from "./players.js";

const GAMES_AT_A_TIME = 200;

/** The winner's lead over the runner-up. @type {(game: Listing) => number} */
function marginOf({ players }) {
  const [first, second] = players.toSorted((a, b) => a[1] - b[1]);
  return second ? first[2] - second[2] : 0;
}

/** @type {Record<string, (game: Listing) => number>} */
const ORDERINGS = {
  first: (game) => game.number,
  last: (game) => -game.number,
  closest: marginOf,
  widest: (game) => -marginOf(game),
};

/** The words by which a game is found, such as `lost:hpt`, `4p` and `32x32`. @type {(game: Listing) => string} */
function keywords({ label, size, seed, players }) {
  const results = players.map(([name, rank]) => `${rank === 1 ? "won" : "lost"}:${name}`);
  return [label, size.join("x"), seed, `${players.length}p`, ...results].join(" ").toLowerCase();
}

/** @type {(game: Listing) => HTMLElement} */
function listingRow(game) {
  const { number, label, size, seed, players, problem } = game;
  const results = players
    .map(([name, rank, score], seat) => ({ name, rank, score, seat }))
    .sort((a, b) => a.rank - b.rank)
    .map(({ name, rank, score, seat }) =>
      el("span", rank === 1 ? "result won" : "result", badge(seat, name), whole(score)),
    );
  const map = players.length > 0 && el("small", {}, `${size.join(" × ")} · seed ${seed}`);
  const parts = [
    el("span", "quiet", `${number}`),
    el("span", "label", el("bdi", {}, label), map),
    problem === null ? el("span", "results", ...results) : el("span", "fault", problem),
  ];
  return problem === null
    ? el("a", { className: "listing", href: `?game=${number}` }, ...parts)
    : el("div", "listing", ...parts);
}

/** @type {(library: Library) => void} */
export function showLibrary({ title, games }) {
  const [search, order] = [part("search", HTMLInputElement), part("order", HTMLSelectElement)];
  const entries = games.map((game) => ({ game, words: keywords(game) }));
  let limit = GAMES_AT_A_TIME;
  const list = () => {
    const [terms, key] = [search.value.toLowerCase().split(/\s+/), ORDERINGS[order.value]];
    const found = entries
      .filter(({ words }) => terms.every((term) => words.includes(term)))
      .map(({ game }) => ({ game, place: key(game) }))
      .sort((a, b) => a.place - b.place);
    fill(
      area("listings"),
      found.slice(0, limit).map(({ game }) => listingRow(game)),
    );
    area("more").hidden = found.length <= limit;
    const share = found.length < games.length ? `${whole(found.length)} of ` : "";
    area("facts").textContent = share + counted(games.length, "game");
  };
  search.oninput = order.onchange = list;
  // Going back restores the search after the page has been built.
  addEventListener("pageshow", list);
  onClick("more", () => {
    limit += GAMES_AT_A_TIME;
    list();
  });
  document.title = `${title} · Saltern`;
  area("source").textContent = title;
  area("library").hidden = false;
  list();
}
