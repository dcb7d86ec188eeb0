// Particular games: thoughts of several bots, old engines, ties, long names and small screens.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { scenario } from "./scenario.js";
import {
  edit,
  FOLDER,
  GAMES,
  illegibleTexts,
  PHONE,
  pageOf,
  play,
  scripted,
  settle,
} from "./support.js";

const writeLog = (file, entries) => writeFileSync(join(FOLDER, file), JSON.stringify(entries));

/** Ship 0 of "west" waits at (4, 8), and "east" has ship 1. Both have thoughts on every turn. */
const THOUGHTS = (() => {
  const file = play("thoughts.json", [scripted("west", "g"), scripted("east", "", "g")], {
    turns: 90,
  });
  const everyTurn = (...entries) =>
    Array.from({ length: 90 }, (_, t) => entries.map((it) => ({ t: t + 1, ...it }))).flat();
  writeLog(
    `${file}.0.flog`,
    everyTurn({ x: 6, y: 2, msg: "ship 1 may come here" }, { x: 1, y: 1, msg: "ship 10 waits" }),
  );
  writeLog(`${file}.1.flog`, everyTurn({ x: 9, y: 3, msg: "target of ship 1" }));
  return pageOf(file, "thoughts");
})();

scenario(
  "a ship's remarks have authors and cells, its owner's first",
  `${THOUGHTS}#turn=5&ship=1`,
  async ({ text }) => {
    assert.match(
      await text("#ship-remarks"),
      /^target of ship 1\s+east\s+at\s+\(9, 3\)\s+Other players' remarks\s+ship 1 may come here\s+west\s+at\s+\(6, 2\)$/,
    );
  },
);

scenario("searching for a ship finds it and no other", `${THOUGHTS}#turn=5`, async (it) => {
  const { page, press, text } = it;
  await page.click("#tab-thoughts");
  await page.fill("#thought-search", "Ship 1");
  assert.match(await text("#remarks"), /^1 remark .* hidden by the search.*may come.*target/s);
  assert.doesNotMatch(await text("#remarks"), /ship 10/);
  await page.fill("#thought-search", "nothing");
  assert.match(await text("#remarks"), /^3 remarks .* hidden by the search for “nothing”.$/);
  await press("Tab", "/");
  await page.keyboard.type("ship 1\n");
  assert.match(await text("#ship-name"), /^Ship 1\s/);
  assert.match(await text("#ship-remarks"), /hidden by the search/);
});

scenario("a slow click on a cell's link goes there while the game plays", THOUGHTS, async (it) => {
  const { page, press, turn } = it;
  await page.click("#tab-thoughts");
  await settle(page);
  const { x, y } = await page.getByText("(9, 3)").boundingBox();
  await page.mouse.move(x + 5, y + 5);
  await press("[", "Space");
  await page.waitForFunction(() => document.getElementById("turn").value !== "1");
  await page.mouse.down();
  await page.waitForTimeout(500);
  await page.mouse.up();
  await page.waitForURL(`**#turn=${await turn()}&cell=9,3`);
});

scenario("Esc cancels a typed turn, and jumps to nothing are disabled", THOUGHTS, async (it) => {
  await it.press("ArrowRight", "g", "4", "0", "Escape", "ArrowRight");
  assert.equal(await it.turn(), "3");
  assert.equal(await it.page.locator(".jump button:disabled").count(), 4);
});

scenario(
  "collisions follow in order when ships are selected, and stay through zooms and links",
  () => pageOf(join(GAMES, "chaos_4p_32.hlt"), "chaos"),
  async ({ page, press, text, turn }) => {
    await page.click("#tab-events");
    await settle(page);
    const rows = await page.locator(".event").allInnerTexts();
    const collisions = rows.filter((row) => /colli/i.test(row)).map((row) => row.split("\n"));
    const shared = collisions.findIndex(([when], at) => when === collisions[at - 1]?.[0]);
    assert.ok(shared > 0, "two collisions share a turn");
    await page
      .locator(".event", { hasText: /colli/i })
      .nth(shared - 1)
      .click();
    await page.click("#tab-inspect");
    const isAt = async (index) => {
      assert.equal(await turn(), collisions[index][0]);
      assert.ok((await text("#cell")).includes(collisions[index][1]));
    };
    for (const index of [shared, shared + 1]) {
      await page.locator("#cell .link").last().click();
      await press("c");
      await isAt(index);
    }

    await press("+", "+", "+", "+", "+");
    await page.hover("#board");
    assert.ok((await text("#tooltip")).includes(collisions[shared + 1][1]));
    await press("Shift+C", "s");
    const link = await page.inputValue("#link");
    await page.goto("about:blank");
    await page.goto(link);
    await page.locator("#notice").waitFor({ state: "hidden" });
    await isAt(shared);
    await press("c");
    await isAt(shared + 1);
  },
);

/** Ship 0 sails into the enemy's shipyard as that spawns, recorded as engine 1.0 did. */
function spawnOntoShip() {
  const bots = [
    scripted("raider", "g", ...Array(7).fill("m 0 e")),
    scripted("host", ...Array(7).fill(""), "g"),
  ];
  const file = edit(play("spawn.json", bots), (replay) => {
    replay.ENGINE_VERSION = "1.0";
    const frame = replay.full_frames[8];
    assert.equal(frame.events.length, 2);
    frame.events = [{ type: "shipwreck", ships: [0], location: { x: 0, y: 0 } }];
  });
  return `${pageOf(file, "spawn")}#turn=8&ship=0`;
}

scenario("an old engine's wreck names the enemy's new ship", spawnOntoShip, async (it) => {
  assert.match(
    await it.text("#ship-fate"),
    /at \(11, 8\) on\s+turn 8\s*, against a new ship of\s+host/,
  );
  await it.page.click("#tab-events");
  assert.match(await it.text("#event-list"), /Collision at \(11, 8\)/);
});

function crashOnOldEngine() {
  const file = edit(play("crash.json", [scripted("frail", "exit"), "idle"]), (replay) => {
    replay.ENGINE_VERSION = "1.1.6";
    replay.game_statistics.number_turns = 1;
    for (const player of replay.game_statistics.player_statistics) player.last_turn_alive = 1;
  });
  return pageOf(file, "crash");
}

scenario("an old engine's terminated player is marked", crashOnOldEngine, async ({ text }) => {
  assert.match(await text("#scores tr:first-child"), /terminated on turn 1/);
  assert.doesNotMatch(await text("#scores tr:last-child"), /terminated/);
});

function otherRules() {
  const file = edit(play("beta.json", ["idle", "idle"]), (replay) => {
    replay.ENGINE_VERSION = "0.5.beta";
  });
  writeFileSync(join(FOLDER, `${file}.0.flog`), "INFO:root:started");
  return pageOf(file, "beta");
}

scenario("other rules offer no command, and a bad f-log is a note", otherRules, async (it) => {
  assert.match(await it.text("#notes"), /beta.json.0.flog is left out: not an f-log/);
  await it.press("s");
  assert.match(await it.text("#share-fields"), /cannot be played on: .*other rules/);
  assert.equal(await it.page.locator("#command").count(), 0);
});

for (const [name, bots, expected] of [
  [
    "an earlier lead",
    [scripted("early", "g"), scripted("late", "", "g")],
    /late\s+wins the tie because it led .* 5,000 against 4,000 after turn 1\./,
  ],
  ["a lot", ["idle", "idle"], /wins the tie by a lot drawn from the seed/],
]) {
  const address = () => pageOf(play(`${name}.json`, bots), "tie");
  scenario(`a tie says that ${name} broke it`, address, async ({ text }) => {
    assert.match(await text("#verdict"), expected);
  });
}

scenario(
  "an eliminated player is marked, and its bank is no score",
  () => {
    const bots = [scripted("rash", "g", "g"), "idle"];
    return pageOf(play("broke.json", bots, { constants: { INITIAL_ENERGY: 2500 } }), "broke");
  },
  async ({ text }) => {
    assert.match(await text("#scores tr:first-child"), /eliminated on turn 2/);
    assert.match(await text("#verdict"), /rash\s+was eliminated on turn 2, and scores 0/);
  },
);

const NAMES = ["v1", "v2", "v3", "v3"].map((end) => `MyVeryLongExperimentalBot_${end}`);
const CROWDED = pageOf(
  play(
    "crowded.json",
    NAMES.map((name) => scripted(name, "g")),
    { constants: { INITIAL_ENERGY: 889_888 } },
  ),
  "crowded",
);

for (const [width, height] of [
  [320, 568],
  [360, 740],
  [844, 390],
  [1366, 768],
]) {
  const device = { ...(width < 1000 && PHONE), viewport: { width, height } };
  const check = async ({ page, press }) => {
    await press("End");
    await settle(page);
    assert.deepEqual(await page.evaluate(illegibleTexts), []);
    const isCut = (names) => names.some((name) => name.scrollWidth > name.clientWidth);
    assert.equal(await page.locator("#scores bdi").evaluateAll(isCut), false);
    const menu = await page.locator("#why-first option").allInnerTexts();
    assert.equal(new Set(menu.map((name) => name.slice(0, 10))).size, NAMES.length);
    for (const id of ["#board", "#play", "#scrubber", "#open-help"]) {
      const box = await page.locator(id).boundingBox();
      assert.ok(box.y + box.height <= height && box.x + box.width <= width, id);
    }
    const last = page.locator("#charts figure").last();
    await last.scrollIntoViewIfNeeded();
    assert.ok((await last.boundingBox()).y < height);
  };
  scenario(
    `long names and large numbers are legible at ${width} × ${height}`,
    CROWDED,
    check,
    device,
  );
}
