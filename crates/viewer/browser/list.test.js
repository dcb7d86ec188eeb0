// The list of the games in a folder or a database.

import assert from "node:assert/strict";
import { copyFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { scenario } from "./scenario.js";
import {
  FOLDER,
  GAMES,
  illegibleTexts,
  PHONE,
  pageOf,
  play,
  run,
  saltern,
  scripted,
  serve,
  visit,
} from "./support.js";

const LONG = "MyVeryLongExperimentalBot_v12";
const winner = (name) => scripted(name);
const loser = (name) => scripted(name, "g");
mkdirSync(join(FOLDER, "games"));
play("games/1 copies.json", [winner("hpt"), loser("rival"), loser("hpt"), loser("rival")]);
play("games/2 <b>.json", [loser("hpt"), winner("hpt@new.toml")], { seed: 32011 });
play("games/3.json", [loser("hpt@new.toml"), winner("my bot")], { seed: 320110 });
play("games/4.json", [loser("my bot"), winner(LONG)]);
play("games/5 solo.json", [scripted("hpt", "g", "exit")]);
const torn = readFileSync(join(GAMES, "swap.hlt")).subarray(0, 99);
writeFileSync(join(FOLDER, "games/6 torn.hlt"), torn);
const WRITTEN = pageOf("games", "list");

const numbers = async (page) =>
  (await page.locator(".listing > :first-child").allInnerTexts()).join(" ");

async function checkSearches(page, searches) {
  for (const [search, expected] of Object.entries(searches)) {
    await page.fill("#search", search);
    assert.equal(await numbers(page), expected, search);
  }
}

scenario("a search finds what the list shows, and a bot's own losses", WRITTEN, async (it) => {
  await checkSearches(it.page, {
    "lost:hpt": "2 5",
    "lost:hpt 4p": "",
    "won:hpt": "1",
    "lost:rival 4p": "1",
    "lost:HPT@new.toml": "3",
    "lost:my bot": "4",
    'won:"my bot" 2p': "3",
    "lost:riv": "1",
    "16 × 16 2p": "2 3 4",
    "16x16 1p": "5",
    "seed 32011": "2",
    "5,000": "1 2 3 4",
    terminated: "5",
    "cannot be opened": "6",
    "32 × 32": "",
  });
  assert.equal(await it.text("#listings"), "No game matches “32 × 32”.");
  assert.equal(await it.text("#facts"), "0 of 6 games");
});

for (const [kind, address] of Object.entries({
  written: WRITTEN,
  served: (t) => serve(t, "games"),
})) {
  scenario(`a ${kind} list keeps its search and order`, address, async ({ page, text }) => {
    await page.fill("#search", "hpt 2p");
    await page.selectOption("#order", "last");
    await page.getByText("<b>.json").click();
    await page.locator("#board").waitFor();
    assert.equal(await page.title(), "hpt vs hpt@new.toml · Saltern");
    for (const act of [() => page.click("#back"), () => page.reload()]) {
      await act();
      await page.locator(".listing").first().waitFor();
      assert.equal(await numbers(page), "3 2");
      assert.equal(await text("#facts"), "2 of 6 games");
    }
  });

  scenario(`a ${kind} list says why a game cannot open`, address, async (it) => {
    const { page, text, problems } = it;
    assert.match(await text("div.listing"), /torn\.hlt\s+Cannot be opened: .*truncated/);
    await page.goto(`${page.url()}?game=6 torn.hlt`);
    await page.locator("#problem").waitFor();
    assert.match(await text("#problem"), /cannot be opened: .*truncated/);
    if (kind === "served") {
      assert.match(problems.pop(), /404/);
      await page.click("#back");
    }
    await page.getByText("4.json").waitFor();
  });
}

for (const [width, options] of [
  [320, PHONE],
  [1366, {}],
]) {
  const check = async ({ page, text }) => {
    assert.deepEqual(await page.evaluate(illegibleTexts), []);
    const isCut = (name) => name.scrollWidth > name.clientWidth;
    assert.equal(await page.getByText(LONG).evaluate(isCut), false);
    assert.match(await text(".listing:nth-child(5)"), /terminated: on turn 2/);
  };
  const device = { ...options, viewport: { width, height: 700 } };
  scenario(`long names and crashes show in a list ${width} wide`, WRITTEN, check, device);
}

function serveGrowing(t) {
  mkdirSync(join(FOLDER, "growing"));
  copyFileSync(join(FOLDER, "games/3.json"), join(FOLDER, "growing/m.json"));
  return serve(t, "growing");
}

scenario("an address keeps its game as files come and go", serveGrowing, async (it) => {
  const { page, text, problems } = it;
  const addresses = () => page.$$eval(".listing", (rows) => rows.map((row) => row.href));
  await setTimeout(1100);
  copyFileSync(join(FOLDER, "games/4.json"), join(FOLDER, "growing/a&b #1.json"));
  await visit(page, page.url());
  assert.match(await text("#listings"), /^1\s+m.json.*\b2\s+a&b #1.json/s);
  const [first, second] = await addresses();
  rmSync(join(FOLDER, "growing/m.json"));
  for (const address of [second, pageOf("growing", "chosen", "--game", "a&b #1.json")]) {
    await visit(page, address);
    assert.equal(await text("#source"), "a&b #1.json");
  }
  for (const address of [first, first.replace("m.json", "../games/4.json")]) {
    await page.goto(address);
    assert.match(await text("#problem"), /there is no game \S+json in growing/);
    assert.match(problems.pop(), /404/);
  }
});

function versions() {
  mkdirSync(join(FOLDER, "versions"));
  play("versions/1.json", [winner("teccles"), loser("rival")]);
  play("versions/2.json", [loser("teccles v6"), winner("rival")]);
  play("versions/3.json", [loser("teccles v61"), winner("teccles v6")]);
  return pageOf("versions", "versions");
}

scenario("a bot's name finds its versions too", versions, async ({ page }) => {
  await checkSearches(page, {
    "lost:teccles": "2 3",
    "lost:teccles v6": "2",
    "won:teccles": "1 3",
    'won:"teccles"': "1",
  });
});

function serveMany(t) {
  const flags = "--players 2 --sizes 8 --turns 5 --games 260 --db many.db";
  saltern("arena", "idle", "random", ...flags.split(" "));
  return serve(t, "many.db");
}

scenario("both ways back from the 251st game lead to its row", serveMany, async ({ page }) => {
  const row = page.locator(".listing").nth(250);
  await page.click("#more");
  for (const goBack of [() => page.goBack(), () => page.click("#back")]) {
    await row.click();
    await page.locator("#board").waitFor();
    assert.match(page.url(), /game=1%3A251/);
    await goBack();
    const { y } = await row.boundingBox();
    assert.ok(y > 0 && y < page.viewportSize().height, `the row is at ${y}`);
  }
});

function serveArena(t) {
  const arena = (bot, flags) =>
    saltern("arena", bot, "random", ...`--players 2 --sizes 16 --db arena.db ${flags}`.split(" "));
  arena("hungarian", "--games 2");
  arena("yes ''", "--games 2 --no-timeout --keep all");
  rmSync(join(FOLDER, "replays"), { recursive: true });
  // Game 1 of the second run keeps its stored commands, from which it can still be shown.
  const forget = "DELETE FROM transcripts WHERE game = 2";
  run(
    "python3",
    "-c",
    `import sqlite3\nwith sqlite3.connect("arena.db") as db: db.execute("${forget}")`,
  );
  return serve(t, "arena.db");
}

scenario("a database lists its runs, and opens the games that it can", serveArena, async (it) => {
  const { page, text } = it;
  await checkSearches(page, { "run 2": "3 4", "cannot be opened": "4", "run 1 game 2": "2" });
  const listed = await text(".result.won");
  await page.click(".listing");
  await page.locator("#board").waitFor();
  assert.ok((await text("#scores")).includes(listed.match(/[\d,]+$/)[0]), listed);
  assert.match(page.url(), /game=1%3A2/);
  await visit(page, pageOf("arena.db", "stored", "--game", "1:2"));
  assert.ok((await text("#scores")).includes(listed.match(/[\d,]+$/)[0]), listed);
  assert.throws(() => pageOf("arena.db", "stored", "--game", "2"), /several runs.*RUN:GAME/);
});
