// Every lesson can be passed, none is passed already, and the tutorial's commands run.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { statSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { after, test } from "node:test";
import { lessons, ROOT, read, starters } from "../tools/content.js";
import {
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

async function fight(tab) {
  await tab.press("Fight the boss");
  return tab.textWith("#lessons .conclusion", "You won");
}

async function openSolution(tab) {
  await tab.page.click("#lesson [data-language] summary");
  await tab.press("Open it as a new bot");
}

for (const [index, { title, boss, solution }] of lessons.entries()) {
  test(`${title}: the solution beats the boss, and is the same bot in Python`, async (t) => {
    const tab = await Tab.open(t, browser, site.address + linkTo(starters.javascript));
    await tab.press("Lessons");
    await tab.press(String(index + 1), "#lesson-list");
    await tab.press("Open the starting code");
    assert.match(await fight(tab), /^Not yet/);
    await openSolution(tab);
    assert.match(await fight(tab), new RegExp(`^You beat ${boss.opponent}`));

    const { entry, files } = starters.python;
    const python = { entry, files: { ...files, [entry]: solution.python } };
    const { game_statistics } = playNatively(python, { opponent: boss.opponent, seed: 1 });
    const scores = game_statistics.player_statistics.map((player) =>
      player.final_production.toLocaleString("en"),
    );
    assert.equal(
      (await tab.text("#fight-report td button")).replace(/^\w+ /, ""),
      scores.join(" to "),
    );
    await tab.reload();
    assert.deepEqual(await tab.texts("#lesson-list .beaten"), [`✓ ${index + 1}`]);
  });
}

test("with a Python bot open, the lessons are in Python", async (t) => {
  const tab = await Tab.open(t, browser, site.address + linkTo(starters.python));
  await tab.press("Lessons");
  await openSolution(tab);
  assert.deepEqual(await tab.texts("#files button"), ["bot.py", "halite.py"]);
  assert.match(await fight(tab), /^You beat idle/);
  await tab.press("Next lesson");
  await tab.textWith("#lesson h2", "Lesson 2");
});

test("the tutorial's commands run", () => {
  const blocks = [...read(ROOT, "docs/tutorial.md").matchAll(/^```sh\n(.*?)^```/gms)];
  const script = blocks.map(([, text]) => text.replace("--games 40", "--games 2")).join("");
  const env = { ...process.env, PATH: dirname(SALTERN) + delimiter + process.env.PATH };
  const output = execFileSync("sh", ["-ec", script], {
    cwd: FOLDER,
    env,
    encoding: "utf8",
    stdio: "pipe",
  });
  assert.ok(statSync(join(FOLDER, "mybot/first.html")).size > 10_000);
  for (const name of ["new", "old"]) assert.match(output, new RegExp(`^${name} +1 `, "m"));
});
