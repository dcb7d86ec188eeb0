// A game's page: the board, time and the panels.

import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { copyFileSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { SIZE, scenario } from "./scenario.js";
import { FOLDER, GAMES, HALITE, PHONE, pageOf, run, SALTERN, saltern, settle } from "./support.js";

const MARKUP = "</script><b>";
const played = JSON.parse(
  saltern(
    ...`play hungarian random --size ${SIZE} --seed 3 --turns 90 --thoughts --json`.split(" "),
    ...["--replay", "game.json"],
  ),
);
const replay = JSON.parse(readFileSync(join(FOLDER, "game.json"), "utf8"));
const GAME = pageOf("game.json", "game");

/** The replay's own record of the ships as `turn` begins. */
const shipsOn = (turn, seat) => Object.entries(replay.full_frames[turn].entities[seat] ?? {});
const grouped = (number) => number.toLocaleString("en-US");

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
  "the copied command plays on from another folder, and the snapshot is the engine's",
  () => {
    const awkward = "it's my $game.json";
    copyFileSync(join(FOLDER, "game.json"), join(FOLDER, awkward));
    return `${pageOf(awkward, "awkward")}#turn=50`;
  },
  async (it) => {
    const { page, press } = it;
    await press("s");
    const [command, cwd] = [await page.inputValue("#command"), join(FOLDER, "elsewhere")];
    mkdirSync(cwd);
    const env = { ...process.env, PATH: dirname(SALTERN) + delimiter + process.env.PATH };
    const printed = execSync(command, { cwd, env, encoding: "utf8" });
    assert.match(printed, /champion.*champion/s);
    // Playing on from the last turn gives the new game as plain JSON.
    const written = join(cwd, readdirSync(cwd)[0]);
    saltern("play", "--from", written, "--turn", "90", "--replay", "on.json");
    const next = JSON.parse(readFileSync(join(FOLDER, "on.json"), "utf8"));
    assert.deepEqual(next.full_frames[50].entities, replay.full_frames[50].entities);
    assert.notDeepEqual(next.full_frames[60].entities, replay.full_frames[60].entities);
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
    assert.match(await text("#remarks"), /^\d+ remarks on this turn are hidden by the filters/);
    await it.press("t");
    assert.match(await text("#remarks"), /^\d+ .* hidden while thoughts are switched off.$/);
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
  const results = JSON.parse(
    run(HALITE, ...flags.map(String), "-o", MARKUP, "-o", "<!--", bot, bot),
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
    for (const tab of ["why", "review", "inspect", "events", "thoughts"]) {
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
