// The viewer, errors, files, matches, links, the league, and use by keyboard, by touch and offline.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { strFromU8, strToU8, unzipSync, zipSync } from "fflate";
import { starters } from "../tools/content.js";
import {
  eachTurn,
  edited,
  FOLDER,
  launchChromium,
  linkTo,
  playNatively,
  SALTERN,
  serveStudio,
  Tab,
} from "./support.js";

const [site, browser] = [await serveStudio(), await launchChromium()];
after(() => browser.close());
const open = (t, program, fields) => Tab.open(t, browser, site.address + linkTo(program, fields));
const zipOf = (files) =>
  zipSync(
    Object.fromEntries(Object.entries(files).map(([path, text]) => [path, Buffer.from(text)])),
  );
const turnOf = (viewer) => viewer.$eval("#turn", (input) => input.value);
const reviewIn = (viewer) =>
  viewer.waitForFunction(() => /%/.test(document.getElementById("chances").textContent), {
    polling: 50,
  });

/** Opens a bot by its link in a tab that is there already, runs it, and returns the failure. */
async function failureOf(tab, program) {
  await tab.page.evaluate(
    (hash) =>
      new Promise((done) => {
        addEventListener("hashchange", () => done(), { once: true });
        location.hash = hash;
      }),
    linkTo(program),
  );
  assert.match(await tab.run(), /^Terminated/);
  return tab.text("#failure");
}

test("prints, the f-log and a link follow the viewer's turn, and the review arrives", async (t) => {
  const code =
    'console.log("<b>", game.turn, { a: [1] }); game.log(game.me.shipyard, "remark " + game.turn);';
  const tab = await open(t, eachTurn(starters.javascript, code), {
    opponent: "random",
    seed: 5,
    turn: 20,
  });
  await tab.run();
  const viewer = await tab.viewer();
  assert.equal(await tab.textWith("#prints", "20"), "<b> 20 { a: [ 1 ] }\n");
  await reviewIn(viewer);
  await viewer.$eval("#next-turn", (button) => button.click());
  await tab.textWith("#prints", "<b> 21");
  await viewer.$eval("#tab-thoughts", (button) => button.click());
  await viewer.waitForFunction(() =>
    document.getElementById("remarks").textContent.includes("remark 21"),
  );

  await tab.press("Share");
  const other = await Tab.open(t, browser, await tab.page.$eval("#link", (input) => input.value));
  assert.match(await other.run(), /random, seed 5$/);
  await other.textWith("#prints", "<b> 21");
  assert.deepEqual([...tab.errors, ...other.errors], []);
});

test("each mistake in JavaScript has its reason and place", async (t) => {
  const { javascript } = starters;
  const tab = await open(t, javascript);
  for (const [program, expected] of [
    [eachTurn(javascript, "let = ) 1;"), /at its start, in MyBot.js, line 18: SyntaxError/],
    [edited(javascript, "// A first", 'import "x"; //'), /line 1: SyntaxError.*Use require/],
    [eachTurn(javascript, 'require("net");'), /turn 1, in MyBot.js, line 18: .*find module 'net'/],
    [
      eachTurn(javascript, "game.step(null, STAY);"),
      /in halite.js, line \d+: TypeError.*MyBot.js:18/s,
    ],
    [eachTurn(javascript, 'return ["m 0 north"];'), /on turn 1: failed to decode.*m 0 north/s],
    [
      eachTurn(javascript, "if (game.turn === 9) process.exit(3);"),
      /on turn 9: it exited with status 3/,
    ],
    [eachTurn(javascript, 'if (game.turn === 12) return ["m 99 n"];'), /on turn 12: .*99/],
  ]) {
    assert.match(await failureOf(tab, program), expected);
  }
  const viewer = await tab.viewer();
  await viewer.waitForFunction(() => document.getElementById("turn").value === "12");
  await viewer.$eval("#previous-turn", (button) => button.click());
  await viewer.waitForFunction(() => document.getElementById("turn").value === "11");
  await tab.press("turn 12");
  await viewer.waitForFunction(() => document.getElementById("turn").value === "12");
});

test("each mistake in Python has its reason and place, and leaves nothing for the next game", async (t) => {
  const tab = await open(t, starters.python, { opponent: "idle" });
  const source = (code) => eachTurn(starters.python, code).files["bot.py"];
  const logging =
    'import logging; logging.basicConfig(filename="bot-0.log", level=10); logging.info("logged")';
  for (const [name, text, expected] of [
    [
      "bot.py",
      source(`${logging}; 1 / (game.turn - 5)`),
      /turn 5, in bot.py, line 14: ZeroDivisionError/,
    ],
    ["bot.py", source("x = = 1"), /at its start, in bot.py, line 14: SyntaxError: invalid syntax/],
    ["bot.py", source("import numpy"), /line 14: .*only the standard library/],
    ["bot.py", source("play(game)"), /line 14: RecursionError/],
    ["bot.py", source("input()"), /turn 1: it waited for input before it had answered/],
    ["bot.py", source(`${logging}; raise SystemExit(4)`), /turn 1: it exited before the end/],
  ]) {
    await tab.drop(name, text);
    await tab.textWith(".cm-content", text.split("\n")[13]);
    assert.match(await tab.run(), /^Terminated/);
    assert.match(await tab.text("#failure"), expected);
    if (text.includes(logging))
      assert.equal(await tab.textWith("#prints", "logged"), "INFO:root:logged\n");
  }
  await tab.drop("halite.py", "\nraise KeyError('edited')");
  await tab.textWith(".cm-content", "edited");
  await tab.run();
  assert.match(await tab.text("#failure"), /in halite.py, line 2: KeyError/);
});

test("a bot in the manner of the official kit gets the official order of ships", async (t) => {
  const main = `const out = require("fs").createWriteStream("bot-0.log", { flags: "w" });
    let [count, rest, mine] = [0, 37, []];
    require("./lib").lines.on("line", (line) => {
      const row = line.trim().split(" ");
      if (--rest > 0) return;
      if (++count === 1) return process.stdout.write("kit\\n", () => out.write("named\\n"));
      if (row.length === 4 && mine) mine.push(row);
      if (row.length !== 1) return;
      if (mine.length === 0) return;
      const ships = mine.slice(1, 1 + Number(mine[0][1]));
      const orders = ships.map(([id], place) => "m " + id + " " + "nsew"[(place + Number(id)) % 4]);
      process.stdout.write(orders.join(" ") + (mine[0][3] >= 2000 ? " g" : "") + "\\n");
      mine = [];
    });`;
  const lib = 'exports.lines = require("readline").createInterface({ input: process.stdin });';
  const program = { entry: "MyBot.js", files: { "MyBot.js": main, "lib/index.js": lib } };
  const setup = { opponent: "random", seed: 2 };
  const tab = await open(t, program, setup);
  assert.match(await tab.run(), /^(Won|Lost)/);
  assert.deepEqual((await tab.replay()).full_frames, playNatively(program, setup).full_frames);
  await tab.textWith("#prints", "named");
});

test("a zip opens as a new bot and downloads the same, and a bad one says why", async (t) => {
  const tab = await open(t, starters.javascript);
  const files = { "MyBot.js": "// é\r\nrequire('./hlt')", "hlt/index.js": "" };
  const inFolder = Object.entries(files).map(([path, text]) => [`kit/${path}`, text]);
  await tab.drop(
    "mine.zip",
    zipOf({ ...Object.fromEntries(inFolder), "kit/halite.exe": [255, 254], "kit/.git/x": "" }),
  );
  assert.match(await tab.textWith("#notice", "left out"), /: kit\/halite.exe\s/);
  assert.deepEqual(await tab.texts("#files button"), ["MyBot.js", "hlt/index.js"]);
  const back = Object.entries(unzipSync(await tab.downloaded("#download")));
  assert.deepEqual(
    Object.fromEntries(back.map(([path, bytes]) => [path, strFromU8(bytes)])),
    files,
  );

  for (const [bytes, expected] of [
    [zipOf({ "a/bot.py": "", "b/MyBot.js": "" }), "several bots: a/bot.py, b/MyBot.js"],
    [zipOf({ "notes.txt": "" }), "none of bot.py"],
    [zipOf({ "bot.py": [35, 233] }), "bot.py is not UTF-8"],
    [zipOf({ "bot.py": "#".repeat(2 << 20) }), "limit of 1 MiB"],
    [zipOf({ "bot.py": "", "a:b.py": "" }), "cannot be the name of a file"],
    [strToU8("not a zip"), "invalid zip"],
  ]) {
    await tab.drop("bad.zip", bytes);
    assert.match(await tab.textWith("#notice", expected), /bad.zip cannot be opened/);
  }
  assert.deepEqual(await tab.texts("#bots option"), ["mine"]);
});

test("a dropped replay opens with its review, and a damaged one says why", async (t) => {
  const file = join(FOLDER, "dropped.hlt");
  execFileSync(SALTERN, [
    "play",
    "novice",
    "random",
    "--size",
    "16",
    "--seed",
    "3",
    "--turns",
    "60",
    "--replay",
    file,
  ]);
  const bytes = readFileSync(file);
  assert.equal(bytes.readUInt32LE(0), 0xfd2fb528, "it is compressed");
  const tab = await open(t, starters.javascript);
  await tab.drop("dropped.hlt", bytes);
  const viewer = await tab.viewer();
  await reviewIn(viewer);
  assert.equal(await turnOf(viewer), "1");
  assert.match(await viewer.$eval("#scores", (rows) => rows.textContent), /novice.*random/);
  await tab.drop("cut.hlt", bytes.subarray(0, 500));
  assert.match(
    await tab.textWith("#notice", "cut.hlt"),
    /cannot be opened: the replay is truncated/,
  );
});

test("a match compares two versions on the same maps, and names terminations", async (t) => {
  const tab = await open(t, eachTurn(starters.javascript, "if (game.turn === 6) throw 1;"), {
    opponent: "random",
    seed: 10,
  });
  await tab.press("Match");
  await tab.press("Keep this version");
  await tab.page.keyboard.type("crashing\n");
  await tab.drop("MyBot.js", eachTurn(starters.javascript, "return [];").files["MyBot.js"]);
  await tab.textWith(".cm-content", "return [];");
  await tab.choose({ maps: 5, opponent: "idle" });
  await tab.press("Play the match");
  const conclusion = await tab.textWith("#match .conclusion", "The change helped.");
  assert.match(conclusion, /by \+200.0 ± 0.0 points, and your halite by \+5000 ± 0\./);
  assert.match(conclusion, /crashing was terminated in 5 of 5 games/);
  await tab.press("Terminated on turn 6");
  assert.match(await tab.result(), /^Terminated · idle, seed 10$/);
});

test("a damaged link says so, and opens nothing", async (t) => {
  const good = linkTo(starters.javascript);
  const tab = await Tab.open(t, browser, site.address + good);
  for (const [hash, expected] of [
    [good.slice(0, -300), "cut short"],
    [`${good}&opponent=nobody`, "no opponent called “nobody”"],
    [`${good}&size=9999`, "maps of 32"],
    [linkTo({ entry: "../a.js", files: { "../a.js": "" } }), "cannot be the name of a file"],
    [linkTo({ entry: "a.js", files: { "a.js": " ".repeat(2 << 20) } }), "limit"],
  ]) {
    await tab.page.evaluate((hash) => location.assign(hash), hash);
    assert.match(await tab.textWith("#notice", expected), /This link cannot be opened/);
  }
});

test("in a league, the bot's zip goes to the student's page", async (t) => {
  const answer = { title: "<i>Class</i>", home: "home.html", hand_in: "private.html" };
  const league = await serveStudio({
    "league.json": JSON.stringify(answer),
    "private.html": "<p>Mine",
  });
  const tab = await Tab.open(t, browser, league.address + linkTo(starters.javascript));
  await tab.textWith("#league", "<i>Class</i>");
  await Promise.all([tab.page.waitForNavigation(), tab.press("Hand in")]);
  assert.equal(await tab.text("p"), "Mine");
  const { version, base64 } = JSON.parse(
    await tab.page.evaluate(() => localStorage["saltern-hand-in"]),
  );
  const zip = unzipSync(Buffer.from(base64, "base64"));
  assert.deepEqual(
    [version, strFromU8(zip["halite.js"])],
    [1, starters.javascript.files["halite.js"]],
  );
});

test("after one visit it plays with the server gone, in Python too", async (t) => {
  const own = await serveStudio();
  const tab = await Tab.open(
    t,
    browser,
    own.address + linkTo(eachTurn(starters.python, "return []")),
  );
  const online = await tab.run();
  await tab.until(async () => {
    const kept = await Promise.all(
      (await caches.keys()).map(async (name) => (await caches.open(name)).keys()),
    );
    return kept.flat().filter(({ url }) => url.includes("pyodide-")).length === 3;
  });
  assert.ok(
    own.requests.every((path) => path.startsWith("/some/long/path/")),
    `${own.requests}`,
  );
  own.close();
  await tab.reload();
  assert.equal(await tab.run(), online);
});

test("it works by keyboard alone", async (t) => {
  const tab = await open(t, eachTurn(starters.javascript, "return [];"));
  const { keyboard } = tab.page;
  const tabTo = async (selector) => {
    for (let presses = 0; presses < 60; presses++) {
      if (await tab.page.evaluate((s) => document.activeElement.matches(s), selector)) return;
      await keyboard.press("Escape");
      await keyboard.press("Tab");
    }
    assert.fail(`Tab does not reach ${selector}`);
  };
  await tabTo("#files button");
  await keyboard.press("ArrowRight");
  await tabTo('[aria-label="Code of halite.js"]');
  await keyboard.type("// typed ");
  await tab.shortcut("Enter");
  assert.match(await tab.textWith("#result", "novice"), /^Lost 5,000/);
  assert.match(await tab.firstLine(), /^\/\/ typed \/\/ The game/);
  await tabTo("#tab-game");
  await keyboard.press("ArrowLeft");
  await tabTo("#start-lesson");
  await keyboard.press("Enter");
  await tab.textWith("#bots", "Lesson 1, JavaScript");
});

test("on a tablet, held either way, the controls and the board are in view", async (t) => {
  const tablet = { width: 820, height: 1180, hasTouch: true, isMobile: true };
  const tab = await Tab.open(
    t,
    browser,
    site.address + linkTo(eachTurn(starters.javascript, "return [];")),
    tablet,
  );
  await tab.page.tap("#close-notice");
  await tab.page.tap("#run");
  const viewer = await tab.viewer();
  const outOfView = (selector) =>
    [...document.querySelectorAll(selector)]
      .filter((element) => {
        const { left, right, bottom, width } = element.getBoundingClientRect();
        return width < 24 || left < 0 || right > innerWidth + 1 || bottom > innerHeight + 1;
      })
      .map((element) => element.id);
  for (const [width, height] of [
    [820, 1180],
    [1180, 820],
  ]) {
    await tab.page.setViewport({ ...tablet, width, height });
    await viewer.waitForFunction((isWide) => innerWidth < 700 === isWide, {}, width > height);
    assert.deepEqual(
      await tab.page.evaluate(outOfView, "#run, #opponent, #share, #editor, #prints, #game"),
      [],
    );
    assert.deepEqual(await viewer.evaluate(outOfView, "#board, #play, #scrubber, #tab-review"), []);
  }
});
