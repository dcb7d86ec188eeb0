// The jobs of a league's teacher, entrant and visitor. SCREENSHOTS names a folder for pictures.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { after, before, describe, test } from "node:test";
import { pathToFileURL } from "node:url";
import { FOLDER, LAPTOP, launch, PHONE, run, SALTERN, saltern, scripted } from "./support.js";

const SETTINGS = `version = 1
title = "Algorithms <i>2</i>"
games = { players = [2], sizes = [16], turns = 60, enough = 6 }
house = [{ bot = "novice", rating = 500 }, { bot = "idle" }]
languages = [{ name = "Shell", file = "MyBot.sh", run = "sh MyBot.sh" }]
marks = [
  { name = "Mining", kind = "solo", points = 40, size = 16, seeds = [1], score = 4500 },
  { name = "Rank", kind = "rank", points = 60 },
]
`;
const MARKUP = "<img src=x onerror=alert(1)>";
const league = (action, ...words) => saltern("league", action, "class", ...words);
const invite = (who) => league("invite", who).trim().split("\t")[1];

function write(folder, file, text) {
  mkdirSync(join(FOLDER, folder), { recursive: true });
  writeFileSync(join(FOLDER, folder, file), text);
}

function zip(name) {
  run("python3", "-m", "zipfile", "-c", `${name}.zip`, name);
  return join(FOLDER, `${name}.zip`);
}

describe("a league", { skip: process.platform !== "linux" }, () => {
  let browser;
  let server;
  let address;

  before(async () => {
    write("class", "league.toml", SETTINGS);
    league("new");
    write(`hand-ins/${MARKUP}`, "MyBot.sh", scripted("bot"));
    write("hand-ins/Maximiliana Wolfeschlegelsteinhausen", "MyBot.sh", scripted("bot", "g"));
    write("hand-ins/Bo", "MyBot.sh", `echo '${MARKUP} went wrong' >&2`);
    league("add", "hand-ins", "--each");
    league("run", "--games", "30", "--jobs", "1");
    const words = ["league", "serve", "class", "--port", "0", "--jobs", "1"];
    server = spawn(SALTERN, words, { cwd: FOLDER, stdio: ["ignore", "pipe", "ignore"] });
    [address] = await once(createInterface(server.stdout), "line");
    browser = await launch();
  });

  after(async () => {
    server?.kill("SIGKILL");
    await browser?.close();
  });

  /** A tab that fails the test on an error, or on a request that leaves the site or shows a token. */
  async function open(context, device, link) {
    const [page, problems] = [await browser.newPage(device), []];
    page.setDefaultTimeout(180_000);
    page.on("pageerror", (error) => problems.push(error.stack));
    page.on("console", (it) => it.text().includes("status of 4") || problems.push(it.text()));
    page.on("request", (request) => {
      const sent = `${request.url().split("#")[0]} ${request.headers().referer}`;
      const isOwn = sent.startsWith(address) || /^(file|blob|data):/.test(sent);
      if (!isOwn || /[0-9a-f]{32}/.test(sent)) problems.push(sent);
    });
    context.after(() => assert.deepEqual(problems, []));
    await page.goto(link);
    return page;
  }

  async function fits(page, name) {
    const { SCREENSHOTS } = process.env;
    if (SCREENSHOTS) await page.screenshot({ path: `${SCREENSHOTS}/${name}.png`, fullPage: true });
    const width = await page.evaluate(() => document.documentElement.scrollWidth);
    assert.ok(width <= page.viewportSize().width, `${name} is ${width} px wide`);
    assert.equal(await page.locator("img, i").count(), 0);
  }

  async function watchFirstGame(page) {
    await page.getByText("Watch game").first().click();
    await page.locator("#notice").waitFor({ state: "hidden" });
    assert.ok(await page.locator("canvas").first().isVisible());
  }

  test("an entrant hands in, mends a mistake, asks for a game and learns from it", async (t) => {
    const page = await open(t, PHONE, invite("Zoë"));
    const upload = async (file) => {
      await page.getByLabel("Your bot").setInputFiles(file);
      await page.getByRole("button", { name: "Upload" }).click();
    };
    await upload({ name: "bot.zip", mimeType: "application/zip", buffer: Buffer.from("no") });
    await page.locator("#upload").getByText("refused").waitFor();
    write("typo", "MyBot.py", "print('bot'\n");
    await upload(zip("typo"));
    await page.locator("#versions").getByText("SyntaxError").waitFor();
    saltern("new", "mended");
    const source = readFileSync(join(FOLDER, "mended/bot.py"), "utf8");
    write("mended", "bot.py", `print("${MARKUP} thinks", file=open("bot-0.log", "w"))\n${source}`);
    await upload(zip("mended"));
    await page.locator("#versions").getByText("playing").waitFor();

    await page.getByLabel("Opponent").selectOption("idle");
    await page.getByRole("button", { name: "Play unranked" }).click();
    const game = page.locator("#games li", { hasText: "requested" });
    await game.getByText("Your log").click();
    await game.getByText(`${MARKUP} thinks`).waitFor();
    await page.getByRole("button", { name: "Review" }).click();
    await page.locator("#findings").getByText("In its latest").waitFor();
    await fits(page, "entrant");
    await watchFirstGame(page);
  });

  test("the teacher sees who is missing, what fails and the marks", async (t) => {
    invite("Cy");
    const link = invite("--teacher");
    const page = await open(t, LAPTOP, link);
    assert.match(await page.locator("#missing").innerText(), /Cy/);
    await page.locator("#failures li", { hasText: "Bo" }).locator("summary").click();
    await page.locator("#failures").getByText(`${MARKUP} went wrong`).waitFor();
    const row = page.locator("#table tr", { hasText: MARKUP });
    assert.equal(await row.locator("td").nth(1).innerText(), "40");
    const download = page.waitForEvent("download");
    await page.getByRole("button", { name: "Download" }).click();
    assert.match(readFileSync(await (await download).path(), "utf8"), /\nBo,check_failed,1,/);
    await fits(page, "teacher");
    await page.setViewportSize(PHONE.viewport);
    await fits(page, "teacher-phone");

    league("invite", "--teacher", "--revoke");
    await page.reload();
    await page.getByText("This link is not valid").waitFor();
  });

  test("a visitor goes from the standings to a game, on the site and in its export", async (t) => {
    league("export", "-o", "public");
    const exported = pathToFileURL(join(FOLDER, "public/index.html")).href;
    for (const [name, device, link] of [
      ["laptop", LAPTOP, exported],
      ["phone", PHONE, address],
    ]) {
      const page = await open(t, device, link);
      assert.match(await page.locator("#standings").innerText(), /\d+ ± \d+/);
      assert.ok(await page.locator("figure svg").isVisible());
      await fits(page, `standings-${name}`);
      await page.getByRole("link", { name: MARKUP }).click();
      await page.getByRole("heading", { name: "By opponent" }).waitFor();
      await fits(page, `results-${name}`);
      await watchFirstGame(page);
    }
  });
});
