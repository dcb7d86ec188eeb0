// The list of the games in a folder or a database.

import { byId, el, fill, onClick, typedById } from "#dom";
import { plural, whole } from "#numbers";
import { badge } from "#players";

const GAMES_AT_A_TIME = 200;

/** The winner's lead over the runner-up. @type {(game: ListedGame) => number} */
function marginOf({ players }) {
  const [first, second] = players.toSorted((a, b) => a.rank - b.rank);
  return second ? first.score - second.score : 0;
}

/** @type {Record<string, (game: ListedGame) => number>} */
const ORDERINGS = {
  first: (game) => game.number,
  last: (game) => -game.number,
  closest: marginOf,
  widest: (game) => -marginOf(game),
};

/** The words by which a game is found, such as `lost:hpt`, `4p` and `32x32`. @type {(game: ListedGame) => string} */
function keywords({ label, size, seed, players }) {
  const results = players.map(({ name, rank }) => `${rank === 1 ? "won" : "lost"}:${name}`);
  return [label, size.join("x"), seed, `${players.length}p`, ...results].join(" ").toLowerCase();
}

/** @type {(game: ListedGame) => HTMLElement} */
function gameRow(game) {
  const { number, label, size, seed, players, problem } = game;
  const results = players
    .map((player, seat) => ({ ...player, seat }))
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

/** @type {(library: GameList) => void} */
export function showList({ title, games }) {
  const [search, order] = [
    typedById("search", HTMLInputElement),
    typedById("order", HTMLSelectElement),
  ];
  const entries = games.map((game) => ({ game, words: keywords(game) }));
  let limit = GAMES_AT_A_TIME;
  const list = () => {
    const [terms, key] = [search.value.toLowerCase().split(/\s+/), ORDERINGS[order.value]];
    const found = entries
      .filter(({ words }) => terms.every((term) => words.includes(term)))
      .map(({ game }) => ({ game, place: key(game) }))
      .sort((a, b) => a.place - b.place);
    fill(
      byId("listings"),
      found.slice(0, limit).map(({ game }) => gameRow(game)),
    );
    byId("more").hidden = found.length <= limit;
    const share = found.length < games.length ? `${whole(found.length)} of ` : "";
    byId("facts").textContent = share + plural(games.length, "game");
  };
  search.oninput = order.onchange = list;
  // Going back restores the search after the page has been built.
  addEventListener("pageshow", list);
  onClick("more", () => {
    limit += GAMES_AT_A_TIME;
    list();
  });
  document.title = `${title} · Saltern`;
  byId("source").textContent = title;
  byId("library").hidden = false;
  list();
}
