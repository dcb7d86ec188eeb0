// The page in Chromium, used as people use it. Any console message fails a test.

import assert from "node:assert/strict";
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";
import {
  FOLDER,
  GAMES,
  launch,
  openTab,
  PHONE,
  pageOf,
  run,
  SALTERN,
  saltern,
  serve,
  settle,
  visit,
} from "./support.js";

const SIZE = 16;
const MARKUP = "</script><b>";
const played = JSON.parse(
  saltern(
    ...`play hungarian random --size ${SIZE} --seed 3 --turns 90 --thoughts --json`.split(" "),
    ...["--replay", "game.json"],
  ),
);
const replay = JSON.parse(readFileSync(join(FOLDER, "game.json"), "utf8"));
const GAME = pageOf("game.json", "game");
const browser = await launch();
after(() => browser.close());

/** The replay's own record of the ships as `turn` begins. */
const shipsOn = (turn, seat) => Object.entries(replay.full_frames[turn].entities[seat] ?? {});
const grouped = (number) => number.toLocaleString("en-US");

/** A test that gets a page with some helpers, each of which waits for the page to be drawn. */
function scenario(name, address, act, device) {
  test(name, async (t) => {
    const { page, problems } = await openTab(browser, device);
    t.after(() => page.close());
    const settled =
      (read) =>
      async (...words) => {
        await settle(page);
        return read(...words);
      };
    const pixel = ([x, y]) => {
      const board = document.getElementById("board");
      const { left, top } = board.getBoundingClientRect();
      return [
        ...board
          .getContext("2d")
          .getImageData(x - left, y - top, 1, 1)
          .data.slice(0, 3),
      ];
    };
    const spot = async (x, y) => {
      const box = await page.locator("#board").boundingBox();
      const scale = Math.min(box.width, box.height) / SIZE;
      const at = (start, side, cell) => start + side / 2 + (cell + 0.5 - SIZE / 2) * scale;
      return [at(box.x, box.width, x), at(box.y, box.height, y)];
    };
    await visit(page, typeof address === "function" ? await address(t) : address);
    await act({
      page,
      spot,
      press: async (...keys) => {
        for (const key of keys) await page.keyboard.press(key);
      },
      text: settled((selector) => page.locator(selector).innerText()),
      turn: settled(() => page.inputValue("#turn")),
      picture: settled(() => page.evaluate(() => document.getElementById("board").toDataURL())),
      colour: settled(async (x, y) => page.evaluate(pixel, await spot(x, y))),
    });
    assert.deepEqual(problems, []);
  });
}

scenario(
  "it loads with the players, the map and five charts",
  GAME,
  async ({ page, text, turn, colour }) => {
    assert.equal(await page.title(), "hungarian vs random · Saltern");
    assert.equal(await turn(), "1");
    assert.match(
      await text("#scores"),
      new RegExp(`5,000.*${grouped(played.stats[0].score)}`, "s"),
    );
    assert.equal(await page.locator("#charts figure").count(), 5);
    const { x, y } = replay.players[1].factory_location;
    assert.deepEqual(await colour(x, y), [255, 109, 36]);
  },
);

scenario("it plays, pauses, and stops at the end", GAME, async ({ page, press, turn }) => {
  await page.click("#play");
  await page.waitForFunction(() => Number(document.getElementById("turn").value) > 2);
  await press("Space");
  assert.ok(Number(await turn()) > 2);
  assert.equal(await page.getAttribute("#play", "aria-label"), "Play");
  await press("]", "]", "]", "Space");
  await page.waitForFunction(() => document.getElementById("turn").value === "End");
  assert.equal(await page.inputValue("#speed"), "80");
  assert.equal(await page.getAttribute("#play", "aria-label"), "Play");
});

scenario("a paused page asks for no frames", GAME, async ({ page, press }) => {
  await press("Space", "ArrowRight");
  for (let frame = 0; frame < 3; frame++) await settle(page);
  const requests = await page.evaluate(async () => {
    let count = 0;
    window.requestAnimationFrame = () => count++;
    await new Promise((done) => setTimeout(done, 500));
    return count;
  });
  assert.equal(requests, 0);
});

scenario(
  "every way to a turn shows the same picture and the replay's numbers",
  GAME,
  async (it) => {
    const { page, press, text, turn, picture } = it;
    const start = await picture();
    await page.locator("#scrubber").fill("40");
    const scrubbed = await picture();
    assert.notEqual(scrubbed, start);
    assert.equal(
      await text("#scores tr:first-child .bank"),
      grouped(replay.full_frames[40].energy[0]),
    );
    assert.equal(await text("#scores tr:first-child td:nth-child(3)"), `${shipsOn(41, 0).length}`);
    await press("End", "g", "5", "2", "Enter", "Shift+ArrowLeft", "ArrowLeft");
    assert.equal(await turn(), "41");
    assert.equal(await picture(), scrubbed);
    await press("Home");
    assert.equal(await picture(), start);
    await page.locator("#charts .plot").first().click();
    assert.equal(await turn(), "46");
  },
);

scenario("a turn typed before the next frame is kept", GAME, async ({ page, press, turn }) => {
  await page.evaluate(() => {
    for (const key of ["End", "g"]) dispatchEvent(new KeyboardEvent("keydown", { key }));
    document.execCommand("insertText", false, "5");
  });
  assert.equal(await turn(), "5");
  await press("2", "Enter", "ArrowLeft");
  assert.equal(await turn(), "51");
});

scenario("a click selects a ship, and the link brings it back", `${GAME}#turn=60`, async (it) => {
  const { page, text, turn, spot, picture } = it;
  const [[id, { x, y, energy }]] = shipsOn(60, 0);
  await page.mouse.click(...(await spot(x, y)));
  assert.match(await text("#ship-name"), new RegExp(`Ship ${id}\\s+hungarian`));
  assert.match(
    await text("#ship-now"),
    new RegExp(`^Carrying ${grouped(energy)},.*\\(${x}, ${y}\\)`),
  );
  assert.match(await text("#ship-fate"), /^(Afloat|Came home|Sank|Became)/);
  assert.ok((await page.locator("#trips tr").count()) > 0);
  const selected = await picture();
  await page.waitForURL(`${GAME}#turn=60&ship=${id}`);
  await page.reload();
  await page.locator("#notice").waitFor({ state: "hidden" });
  assert.equal(await turn(), "60");
  assert.equal(await picture(), selected);
  await it.press("Escape");
  assert.notEqual(await picture(), selected);
  await it.press("/", ...id, "Enter");
  assert.equal(await picture(), selected);
});

scenario("the map wraps when it is dragged, and zooms on the pointer", GAME, async (it) => {
  const { page, text, spot } = it;
  await page.mouse.move(...(await spot(2, 2)));
  await page.mouse.down();
  await page.mouse.move(...(await spot(7, 5)));
  await page.mouse.up();
  await page.mouse.move(...(await spot(1, 1)));
  const halite = grouped(replay.production_map.grid[14][12].energy);
  assert.match(await text("#tooltip"), new RegExp(`^\\(12, 14\\)\\s+${halite} halite`));
  const before = await it.picture();
  await page.mouse.wheel(0, -350);
  await page.waitForFunction((old) => document.getElementById("board").toDataURL() !== old, before);
  assert.match(await text("#tooltip"), /^\(12, 14\)/);
  await page.mouse.move(...(await spot(3, 1)));
  assert.match(await text("#tooltip"), /^\(13, 14\)/);
});

const CHAOS = pageOf(join(GAMES, "chaos_4p_32.hlt"), "chaos");

scenario("each overlay and heat map has its own picture", `${CHAOS}#turn=100`, async (it) => {
  const pictures = [];
  for (const key of ["h", "h", "h", "h", "h", "m", "m"]) {
    await it.press(key);
    pictures.push(await it.picture());
  }
  assert.equal(new Set(pictures).size, pictures.length);
});

scenario("jumps visit the listed events in order", CHAOS, async ({ page, press, text, turn }) => {
  await page.click("#tab-events");
  await settle(page);
  const events = await page.locator(".event").allInnerTexts();
  const collisions = events.filter((event) => /colli/i.test(event));
  for (const [key, expected] of [
    ["c", collisions[0]],
    ["c", collisions[1]],
    ["Shift+C", collisions[0]],
  ]) {
    await press(key);
    assert.equal(await text(".event[aria-current]"), expected);
    assert.equal(await turn(), expected.match(/\d+/)[0]);
  }
  await press("Home", "d");
  assert.equal(
    await text(".event[aria-current]"),
    events.find((it) => it.includes("Dropoff")),
  );
});

scenario("the waterfall has the ledger of saltern stats", GAME, async ({ page, text }) => {
  const [{ players }] = JSON.parse(saltern("stats", "game.json", "--json")).games;
  const [winner, loser] = players.sort((a, b) => a.rank - b.rank).map((it) => it.ledger);
  assert.match(
    await text("#verdict"),
    new RegExp(`ends ${grouped(winner.bank - loser.bank)} ahead`),
  );
  assert.ok(
    (await text("#waterfall")).includes(`${grouped(winner.fuel)} vs ${grouped(loser.fuel)}`),
  );
  const texts = await page.locator("#waterfall td:last-child").allInnerTexts();
  const gaps = texts.map((gap) => Number(gap.replace("−", "-").replaceAll(",", "")));
  assert.equal(gaps.pop(), winner.bank - loser.bank);
  assert.equal(
    gaps.reduce((a, b) => a + b),
    winner.bank - loser.bank,
  );
  await page.selectOption("#why-when", "now");
  assert.match(await text("#verdict"), /have equal banks/);
});

scenario(
  "a shared turn plays on, and its snapshot is the engine's",
  `${GAME}#turn=50`,
  async (it) => {
    const { page, press } = it;
    await press("s");
    const [, ...command] = (await page.inputValue("#command")).replaceAll("BOT", "idle").split(" ");
    saltern(...command, "--replay", "on.json");
    const next = JSON.parse(readFileSync(join(FOLDER, "on.json"), "utf8"));
    assert.deepEqual(next.full_frames[50].entities, replay.full_frames[50].entities);
    assert.deepEqual(next.full_frames[50].moves, { 0: [], 1: [] });
    await press("Escape", "End", "s");
    // The engine lists ships in an order of its own.
    const parts = (snapshot) =>
      snapshot.split(";").map((part, i) => (i < 3 ? part : part.split(",").sort()));
    assert.deepEqual(parts(await page.inputValue("#snapshot")), parts(played.final_snapshot));
  },
);

scenario(
  "a built-in bot's thoughts are shown, and can be filtered",
  `${GAME}#turn=30`,
  async (it) => {
    const { page, text, picture } = it;
    const shown = await picture();
    await page.click("#tab-thoughts");
    assert.match(await text("#remarks"), /target of ship/);
    await page.getByLabel("target", { exact: true }).uncheck();
    assert.doesNotMatch(await text("#remarks"), /target of ship/);
    assert.notEqual(await picture(), shown);
    await it.press("t");
    assert.equal(await text("#remarks"), "No remarks on this turn.");
  },
);

function pageWithMarkup() {
  const bot = `${SALTERN} bot random`;
  const flags = [
    "--width",
    SIZE,
    "--height",
    SIZE,
    "--turn-limit",
    5,
    "--no-timeout",
    "--results-as-json",
  ];
  const halite = join(dirname(SALTERN), "halite");
  const results = JSON.parse(
    run(halite, ...flags.map(String), "-o", MARKUP, "-o", "<!--", bot, bot),
  );
  const entry = { t: 2, x: 1, y: 1, msg: `${MARKUP}<img src=x>`, color: "red", topic: MARKUP };
  const odd = { t: 2, x: 2, y: 1, msg: "odd", colour: "url(x);" };
  writeFileSync(join(FOLDER, "<b>.flog"), `[${JSON.stringify(entry)},\n${JSON.stringify(odd)},\n`);
  return `${pageOf(results.replay, "markup", "--flog", "<b>.flog")}#turn=2`;
}

scenario("markup in a name or an f-log shows as text", pageWithMarkup, async (it) => {
  const { page, text, spot } = it;
  assert.ok((await text("#scores")).includes(MARKUP));
  const [red, green] = await it.colour(1.4, 1.4);
  assert.ok(red > green + 60, `${red} ${green}`);
  await page.mouse.click(...(await spot(1, 1)));
  await page.click("#tab-thoughts");
  await page.mouse.move(...(await spot(1, 1)));
  for (const selector of ["#tooltip", "#remarks", "#cell"]) {
    assert.ok((await text(selector)).includes(`${MARKUP}<img src=x>`), selector);
  }
  assert.equal(await page.locator("b, img").count(), 0);
  await page.getByLabel("Turns from 0").check();
  assert.equal(await text("#remarks"), "No remarks on this turn.");
  await it.press("ArrowRight");
  assert.match(await text("#remarks"), /odd/);
});

scenario("the help lists the keys", GAME, async ({ page, press, text }) => {
  await press("?");
  assert.match(await text("#shortcuts"), /Play or pause\s+Space/);
  await press("Escape");
  assert.equal(await page.isVisible("#help"), false);
});

scenario(
  "a phone needs no sideways scrolling, and a tap selects",
  `${GAME}#turn=60`,
  async ({ page, text, spot }) => {
    const [[id, { x, y }]] = shipsOn(60, 0);
    await page.touchscreen.tap(...(await spot(x, y)));
    assert.match(await text("#ship-name"), new RegExp(`Ship ${id}\\s`));
    for (const tab of ["why", "inspect", "events", "thoughts"]) {
      await page.tap(`#tab-${tab}`);
      await settle(page);
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360, tab);
    }
  },
  PHONE,
);

scenario("it works in a notebook's frame", GAME, async ({ page }) => {
  await page.setContent("<iframe sandbox=allow-scripts width=1000 height=600></iframe>");
  const html = readFileSync(fileURLToPath(GAME), "utf8");
  await page.locator("iframe").evaluate((frame, text) => frame.setAttribute("srcdoc", text), html);
  const frame = page.frameLocator("iframe");
  await frame.locator("#next-turn").click();
  await frame.locator("#open-share").click();
  assert.equal(await frame.locator("#share-title").innerText(), "Turn 2");
});

mkdirSync(join(FOLDER, "games"));
copyFileSync(join(FOLDER, "game.json"), join(FOLDER, "games/<b>.json"));
copyFileSync(join(GAMES, "swap.hlt"), join(FOLDER, "games/swap.hlt"));
writeFileSync(
  join(FOLDER, "games/torn.hlt"),
  readFileSync(join(GAMES, "swap.hlt")).subarray(0, 99),
);

for (const [kind, address] of Object.entries({
  written: () => pageOf("games", "list"),
  served: (t) => serve(t, "games"),
})) {
  scenario(`a ${kind} folder lists its games and opens them`, address, async ({ page, text }) => {
    assert.equal(await text("#facts"), "3 games");
    assert.match(await text("div.listing"), /torn\.hlt\s+\w+/);
    await page.fill("#search", "HUNGARIAN 16x16");
    assert.equal(await text("#facts"), "1 of 3 games");
    await page.getByText("<b>.json").click();
    await page.locator("#board").waitFor();
    assert.equal(await page.title(), "hungarian vs random · Saltern");
    await page.click("#back");
    await page.getByText("swap.hlt").waitFor();
  });
}

function serveArena(t) {
  saltern(..."arena hungarian random --games 4 --players 2 --sizes 16 --db arena.db".split(" "));
  return serve(t, "arena.db");
}

scenario("an arena database lists its games and opens them", serveArena, async (it) => {
  const { page, text } = it;
  assert.equal(await text("#facts"), "4 games");
  const listed = await text(".listing:last-child .result.won");
  await page.click(".listing:last-child");
  await page.locator("#board").waitFor();
  assert.ok((await text("#scores")).includes(listed.match(/[\d,]+$/)[0]), listed);
});
