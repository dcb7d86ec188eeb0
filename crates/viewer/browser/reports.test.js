// The reports of arena, tune and study, by keyboard and on a phone.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { FOLDER, LAPTOP, launch, openTab, PHONE, saltern } from "./support.js";

const LONG_NAME = "<b>a_bot_with_a_very_long_name_and_no_space_in_it</b>";
const QUICK = "--sizes 12,16 --turns 60 --seed 1";
writeFileSync(join(FOLDER, "spoiled.toml"), "full_cargo = 100");

function report(name, command) {
  const results = JSON.parse(saltern(...`${command} --report ${name}.html --json`.split(" ")));
  return { results, address: pathToFileURL(join(FOLDER, `${name}.html`)).href };
}

const REPORTS = {
  arena: report("arena#1", `arena random idle greedy --names ${LONG_NAME} --games 24 ${QUICK}`),
  paired: report("paired", `arena idle random --against greedy --sprt margin ${QUICK}`),
  tune: report("tune", `tune hungarian@spoiled.toml -p full_cargo,dropoff* --games 60 ${QUICK}`),
  study: report("study", "study random greedy genetic --games 20 --size 16 --turns 100"),
};
const CONCLUSIONS = {
  arena: /comes first of 3 bots.*finished ahead in \d+% \(\d+-\d+\) of 8 games/,
  paired: /^SPRT passed: idle gains more than 0% over random in mean margin, capped/,
  tune: /^On 20 fresh maps the tuned bot is .*a gain of .*most clearly full_cargo, from 100/,
  study: /^\w+ deposits the most, \d+ ± \d+ halite a game\. Its lead over/,
};
const browser = await launch();
after(() => browser.close());

async function open(t, name, device = LAPTOP) {
  const { page, problems } = await openTab(browser, device);
  t.after(async () => {
    await page.close();
    assert.deepEqual(problems, []);
  });
  await page.goto(REPORTS[name].address);
  return page;
}

async function tabTo(page, selector) {
  for (let presses = 0; presses < 30; presses++) {
    await page.keyboard.press("Tab");
    if (await page.locator(`${selector}:focus`).count()) return page.locator(":focus");
  }
  assert.fail(`Tab never reaches ${selector}`);
}

for (const name of Object.keys(REPORTS)) {
  test(`the ${name} report opens with its conclusion, and explains its figures`, async (t) => {
    const page = await open(t, name);
    assert.match(await page.locator("h1 + p").innerText(), CONCLUSIONS[name]);
    assert.ok(await page.locator(".scroll + dl.key").first().isVisible());
    const figures = await page.locator("figure").all();
    assert.ok(figures.length >= 2);
    for (const figure of figures) {
      assert.notEqual((await figure.locator(".key").innerText()).trim(), "");
      const texts = await figure.locator("svg text").allTextContents();
      assert.equal(texts.filter((text) => /[a-z]/i.test(text)).length, 2, "both axes have labels");
    }
  });

  test(`the ${name} report fits a phone, with names beside their figures`, async (t) => {
    const page = await open(t, name, PHONE);
    const { width } = PHONE.viewport;
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), width);
    for (const table of await page.locator(".scroll").all()) {
      await table.evaluate((element) => element.scrollTo(element.scrollWidth, 0));
      const first = await table.locator("th[scope=row]").first().boundingBox();
      assert.ok(first.x >= 0 && first.x + first.width < width * 0.6, JSON.stringify(first));
    }
  });
}

test("a wide table scrolls by keyboard", async (t) => {
  const page = await open(t, "arena", { viewport: PHONE.viewport });
  const table = await tabTo(page, ".scroll");
  assert.equal(await table.getAttribute("aria-label"), "Standings");
  await page.keyboard.press("ArrowRight");
  await page.waitForFunction(() => document.activeElement.scrollLeft > 0);
});

test("a listed game opens by keyboard, and leads back", async (t) => {
  const page = await open(t, "arena");
  const bestFirst = REPORTS.arena.results.bots.toSorted((a, b) => b.wins - a.wins);
  const [{ game }] = bestFirst.flatMap((bot) => bot.worst_losses);
  assert.equal(await (await tabTo(page, "a")).innerText(), `game ${game}`);
  await page.keyboard.press("Enter");
  await page.locator("#board").waitFor();
  await page.locator("#notice").waitFor({ state: "hidden" });
  await page.getByText(`Run 1, game ${game}`, { exact: true }).waitFor();
  await page.getByRole("link", { name: "All games" }).press("Enter");
  await page.waitForURL(REPORTS.arena.address);
});

test("parameters are sorted by evidence, on one scale", async (t) => {
  const page = await open(t, "tune");
  const evidence = Object.entries(REPORTS.tune.results.evidence);
  evidence.sort((a, b) => Math.abs(b[1]) - Math.abs(a[1]));
  const names = await page.locator("th[scope=row]").allInnerTexts();
  assert.equal(names[0], evidence[0][0]);
  const widths = (selector) =>
    page.locator(selector).evaluateAll((all) => all.map((it) => it.getBoundingClientRect().width));
  const [bands, bars] = [await widths(".band"), await widths(".bar")];
  names.forEach((name, row) => {
    const expected = (Math.abs(REPORTS.tune.results.evidence[name]) * bands[0]) / 4;
    assert.ok(bands[row] === bands[0] && Math.abs(bars[row] - expected) < 1, name);
    assert.ok(row === 0 || bars[row] <= bars[row - 1] + 0.5, name);
  });
});

test("each bot of the study has its dots to itself", async (t) => {
  const page = await open(t, "study");
  const plots = page.locator("figure:has(circle)");
  const names = await plots.locator("figcaption").allInnerTexts();
  assert.deepEqual(names, ["random", "greedy", "genetic"]);
  for (const plot of await plots.all()) assert.equal(await plot.locator("circle").count(), 20);
});
