// The ways in which work could be lost.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { ROOT, starters } from "../tools/content.js";
import { launchChromium, linkTo, serveStudio, Tab } from "./support.js";

const [site, browser] = [await serveStudio({ "blank.html": "" }), await launchChromium()];
after(() => browser.close());

const tiny = (text) => ({ entry: "MyBot.js", files: { "MyBot.js": text, "other.js": "// other" } });
const secondTab = (tab) => Tab.inContext(tab.page.browserContext(), site.address);
const stored = (tab) => tab.page.evaluate(() => ({ ...localStorage }));

/** A tab whose bot is saved, with the text "mine". */
async function tabWithWork(t) {
  const tab = await Tab.open(t, browser, site.address + linkTo(tiny("")));
  await tab.type("mine");
  assert.equal(await tab.text("#saved"), "Saved");
  return tab;
}

async function restore(tab, name) {
  await tab.press("Versions");
  const place = (await tab.texts("#dialog td:first-child")).indexOf(name);
  assert.notEqual(place, -1, name);
  await tab.press("Restore", `#dialog tbody tr:nth-child(${place + 1})`);
}

test("work survives a crash of the tab", async (t) => {
  const tab = await tabWithWork(t);
  // The browser's process has the last keystroke once another tab can see it.
  const witness = await Tab.inContext(tab.page.browserContext(), site.address);
  await witness.textWith(".cm-content", "mine");
  await witness.page.close();
  const crashed = new Promise((resolve) => tab.page.once("error", resolve));
  (await tab.page.createCDPSession()).send("Page.crash").catch(() => {});
  await crashed;
  assert.equal(await (await secondTab(tab)).firstLine(), "mine");
});

test("two tabs follow each other", async (t) => {
  const first = await tabWithWork(t);
  const second = await secondTab(first);
  await second.textWith(".cm-content", "mine");
  await second.type("two ");
  await first.textWith(".cm-content", "two mine");
  await first.page.bringToFront();
  await first.type("one ");
  await second.textWith(".cm-content", "one two mine");
  assert.deepEqual(
    Object.keys(await stored(first)).filter((key) => key.includes("/versions/")),
    [],
  );
});

test("a tab that missed another's change keeps a copy of it", async (t) => {
  const tab = await tabWithWork(t);
  // A page hears nothing of its own writes, as a frozen tab hears nothing of another's.
  await tab.page.evaluate(() => {
    const key = Object.keys(localStorage).find((key) => key.includes("/bots/"));
    const bot = JSON.parse(localStorage[key]);
    localStorage[key] = JSON.stringify({ ...bot, stamp: "x", files: { "MyBot.js": "theirs" } });
  });
  await tab.type("still ");
  await restore(tab, "From another tab");
  assert.equal(await tab.firstLine(), "theirs");
  await restore(tab, "Before restoring From another tab");
  assert.equal(await tab.firstLine(), "still mine");
});

test("a link, a new bot, a lesson, a dropped file and a deleted file replace nothing for good", async (t) => {
  const tab = await tabWithWork(t);
  const own = await tab.page.$eval("#bots", (list) => list.value);
  await tab.page.evaluate((hash) => location.assign(hash), linkTo(tiny("stranger")));
  await tab.textWith(".cm-content", "stranger");
  await tab.reload();
  assert.equal(await tab.firstLine(), "stranger");
  await tab.press("New");
  await tab.press("JavaScript");
  await tab.press("Lessons");
  await tab.press("Open the starting code");
  await tab.page.select("#bots", own);
  assert.equal(await tab.firstLine(), "mine");

  await tab.drop("MyBot.js", "dropped");
  await tab.textWith(".cm-content", "dropped");
  await tab.press("other.js");
  await tab.press("Delete file");
  assert.deepEqual(await tab.texts("#files button"), ["MyBot.js"]);
  await tab.reload();
  await restore(tab, "Before replacing MyBot.js");
  assert.equal(await tab.firstLine(), "mine");
  assert.deepEqual(await tab.texts("#files button"), ["MyBot.js", "other.js"]);
});

test("a full storage is reported, blocks every replacement, and is saved to once there is room", async (t) => {
  const tab = await tabWithWork(t);
  await tab.page.evaluate(() => {
    for (let size = 1 << 23; size >= 1; size >>= 1) {
      try {
        localStorage.filler = (localStorage.filler ?? "") + "x".repeat(size);
      } catch {}
    }
  });
  await tab.type("a long addition to ");
  assert.equal(await tab.text("#saved"), "Not saved");
  await tab.textWith("#notice", "not being saved");
  await tab.drop("MyBot.js", "dropped");
  await tab.textWith("#notice", "no more room");
  await tab.press("New");
  await tab.press("JavaScript");
  await tab.textWith("#notice", "This bot is not saved");
  await tab.page.evaluate(() => localStorage.removeItem("filler"));
  await tab.type("!");
  await tab.reload();
  assert.equal(await tab.firstLine(), "!a long addition to mine");
});

test("records of format 1 open, and those that cannot be read are left alone", async (t) => {
  const records = JSON.parse(readFileSync(join(ROOT, "testdata/studio/storage-1.json"), "utf8"));
  const foreign = {
    "saltern-studio/bots/later": JSON.stringify({ ...starters.python, version: 99 }),
    "saltern-studio/bots/damaged": '{"version": 1, "fi',
  };
  const context = await browser.createBrowserContext();
  t.after(() => context.close());
  const blank = await context.newPage();
  await blank.goto(`${site.address}blank.html`);
  await blank.evaluate((all) => Object.entries(all).map((pair) => localStorage.setItem(...pair)), {
    ...records,
    ...foreign,
  });
  await blank.goto(site.address);
  const tab = Object.assign(new Tab(), { page: blank });
  await tab.textWith("#notice", "from a later studio");
  assert.equal(await tab.firstLine(), "// second");
  await restore(tab, "first");
  assert.equal(await tab.firstLine(), "// first");
  const after = await stored(tab);
  for (const [key, text] of Object.entries(foreign)) assert.equal(after[key], text);
});
