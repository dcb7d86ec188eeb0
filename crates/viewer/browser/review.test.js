// The review in a game's page, and the report of many games.

import assert from "node:assert/strict";
import { copyFileSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { scenario } from "./scenario.js";
import { edit, FOLDER, illegibleTexts, PHONE, pageOf, saltern, serve, settle } from "./support.js";

const MARKUP = "<img src=x>a_rather_long_name_of_a_bot";
const grouped = (number) => number.toLocaleString("en-US");
const escaped = (text) => text.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");

saltern(..."play champion random --size 16 --seed 3 --turns 120 --replay game.json".split(" "));
edit("game.json", (replay) => {
  replay.players[1].name = MARKUP;
});
const replay = JSON.parse(readFileSync(join(FOLDER, "game.json"), "utf8"));
const [review] = JSON.parse(saltern("review", "game.json", "--json")).games;
const examples = review.findings.flatMap((finding) => finding.examples);
const GAME = pageOf("game.json", "game");
mkdirSync(join(FOLDER, "games"));
for (let copy = 10; copy < 24; copy++) {
  copyFileSync(join(FOLDER, "game.json"), join(FOLDER, `games/${copy}.json`));
}

async function assertAt({ page, text, turn }, { turn: expected, x, y, ship, text: words }) {
  assert.equal(await turn(), `${expected}`);
  assert.ok((await text(".example[aria-current]")).includes(words));
  const selection = `${ship === null ? "" : `&ship=${ship}`}&cell=${x},${y}`;
  await page.waitForURL(new RegExp(`#turn=${expected}${selection}&review=1$`));
}

async function checkChances({ page, press, text }) {
  await page.locator("#chance-graph svg").waitFor();
  await page.locator("#scrubber").fill("30");
  const shown = (await text("#chances")).match(/\d+/g).map(Number);
  const chances = review.evaluation.find((it) => it.turn === 31).win_chance;
  assert.equal(shown.length, 2);
  assert.ok(shown.every((percent, seat) => Math.abs(percent - 100 * chances[seat]) < 0.6));
  await press("End");
  assert.match(await text("#chances"), /^100%\s+0%$/);
}

scenario("the time line has the chances of saltern review", GAME, checkChances);

scenario(
  "a served game is drawn first, and its review follows",
  (t) => serve(t, "games"),
  async (it) => {
    const { page, text } = it;
    const request = {};
    await page.route(/analysis/, (route) => Object.assign(request, { route }));
    await page.click(".listing");
    await page.locator("#board").waitFor();
    assert.match(await text("#chance-title"), /^Working out/);
    while (!request.route) await settle(page);
    await request.route.continue();
    await checkChances(it);
  },
);

scenario("the loser's findings lead to their turns and ships by keyboard", GAME, async (it) => {
  const { page, press, text } = it;
  assert.ok(examples.length >= 3 && examples.some(({ ship }) => ship !== null));
  for (const example of examples.slice(0, 3)) {
    await press("r");
    await assertAt(it, example);
  }
  const headings = review.findings.map(
    ({ title, cost }) => `${escaped(title)}\\s+about ${grouped(cost)}`,
  );
  assert.match(await text("#findings"), new RegExp(headings.join(".*"), "s"));
  await press("Shift+R");
  await assertAt(it, examples[1]);
  await page.focus("#review-seat");
  await press("Tab", "Enter");
  await assertAt(it, examples[0]);
  await page.reload();
  await page.locator(".example[aria-current]").waitFor();
  await assertAt(it, examples[0]);

  const before = await text("#findings");
  await page.selectOption("#review-seat", "0");
  assert.notEqual(await text("#findings"), before);
});

scenario(
  "on a phone a pin leads to its example, and the review is legible",
  GAME,
  async (it) => {
    const pins = it.page.locator("#finding-marks .pin");
    assert.equal(await pins.count(), examples.length);
    await pins.last().tap();
    await assertAt(it, examples[0]);
    assert.deepEqual(await it.page.evaluate(illegibleTexts), []);
    await it.page.locator(".example").nth(1).tap();
    await assertAt(it, examples[1]);
    assert.ok((await it.text("#caption")).endsWith(examples[1].text));
    const boxes = ["#board", "#caption", "#transport"].map((id) =>
      it.page.locator(id).boundingBox(),
    );
    const [board, caption, controls] = await Promise.all(boxes);
    assert.ok(board.y >= 0 && board.y + board.height <= caption.y, "the board is in view");
    assert.ok(caption.y + caption.height <= Math.min(controls.y, 568), "and so are the words");
  },
  { ...PHONE, viewport: { width: 320, height: 568 } },
);

scenario("a turning point shows its whole range of turns", GAME, async ({ page, text, turn }) => {
  const [{ first_turn: first, last_turn: last }] = review.turning_points.filter(
    (point) => point.last_turn > point.first_turn,
  );
  await page.click("#tab-review");
  await page.getByText(`Turns ${first} to ${last}`).click();
  assert.equal(await turn(), `${first}`);
  await page.waitForURL(new RegExp(`&until=${last}&note=`));
  await page.reload();
  assert.ok((await text(".example[aria-current]")).startsWith(`Turns ${first} to ${last}`));
  const boxes = ["#turn-range", "#marks"].map((id) => page.locator(id).boundingBox());
  const [range, line] = await Promise.all(boxes);
  const turns = [range.x - line.x, range.width].map((pixels) =>
    Math.round((120 * pixels) / line.width),
  );
  assert.deepEqual(turns, [first - 1, last - first + 1]);
});

scenario(
  "a link shows its example, even one that the game's own findings lack",
  `${GAME}#turn=7&review=1&cell=2,3&note=${encodeURIComponent(MARKUP)}`,
  async ({ page, text }) => {
    assert.equal(await text(".example[aria-current]"), `Turn 7\n${MARKUP}`);
    assert.equal(await page.locator("img").count(), 0);
  },
);

scenario("the champion agrees with itself, and not always with another", GAME, async (it) => {
  const { page, text } = it;
  const sentences = async (seat) => {
    const found = [];
    for (const turn of [10, 11, 12, 13, 14, 15]) {
      const [id] = Object.keys(replay.full_frames[turn].entities[seat]);
      await page.goto(`${GAME}#turn=${turn}&ship=${id}`);
      await page.waitForFunction((it) => document.getElementById("turn").value === `${it}`, turn);
      found.push(await text("#ship-champion"));
    }
    return found;
  };
  for (const sentence of await sentences(0)) {
    assert.match(
      sentence,
      /^The champion would also (go \w+|stay)(,| [a-z ]+\. It then means) to [a-z ]+ at\s+\(\d+, \d+\)\s*\.$/,
    );
  }
  assert.ok((await sentences(1)).some((sentence) => /would (go|stay)/.test(sentence)));
  const isGreenShown = () => {
    const board = document.getElementById("board");
    const copy = new OffscreenCanvas(board.width, board.height).getContext("2d");
    copy.drawImage(board, 0, 0);
    const { data } = copy.getImageData(0, 0, board.width, board.height);
    return new Uint32Array(data.buffer).includes(0xffcbfd5d);
  };
  assert.equal(await page.evaluate(isGreenShown), true);
  await it.press("Escape");
  await settle(page);
  assert.equal(await page.evaluate(isGreenShown), false);

  const shipyard = replay.players[0].factory_location;
  await page.goto(`${GAME}#turn=1&cell=${shipyard.x},${shipyard.y}`);
  await page.getByText("The champion would spawn a ship now.").waitFor();
});

const flags = ["--player", "1", "--report", "report.html", "--json"];
const { findings } = JSON.parse(saltern("review", "games", ...flags));
const REPORT = pathToFileURL(join(FOLDER, "report.html")).href;

scenario("a report concludes, and an example opens by keyboard", REPORT, async (it) => {
  const { page, press, text } = it;
  const [{ title, cost, advice, examples }] = findings;
  const conclusion = await text("#conclusion");
  assert.ok(conclusion.startsWith(`${MARKUP} won 0 of 14 games`), conclusion);
  assert.ok(conclusion.endsWith(`“${title}” would gain most: about ${grouped(cost)} a game.`));
  assert.equal(await page.locator("#report-findings li").count(), findings.length);
  assert.ok((await text("#report-findings")).includes(advice));
  assert.equal(await page.locator("img").count(), 0);

  await press("Tab", "Enter");
  await page.locator(".example[aria-current]").waitFor();
  await assertAt(it, examples[0]);
  await page.click("#back");
  await page.locator("#library #conclusion").waitFor();
  assert.equal(await page.locator("a.listing").count(), 12);
  assert.match(await text(".listing:last-child code"), /^saltern view \/.*games\/23.json$/);
});

scenario(
  "a report is legible on a phone",
  REPORT,
  async ({ page }) => {
    assert.deepEqual(await page.evaluate(illegibleTexts), []);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 320);
  },
  { ...PHONE, viewport: { width: 320, height: 568 } },
);
