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
description = "The <i>autumn</i> contest."
studio = "../studio"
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
const invite = (who) => /http\S+/.exec(league("invite", who))[0];

/** A page that hands in as the studio does. */
const STUDIO = `<!doctype html><link rel="icon" href="data:,"><button>Hand in</button><script type="module">
  const { hand_in } = await (await fetch("league.json")).json();
  document.querySelector("button").onclick = () => {
    const file = { version: 1, name: "MyBot.sh", base64: btoa(${JSON.stringify(scripted("bot"))}) };
    localStorage.setItem("saltern-hand-in", JSON.stringify(file));
    location.assign(hand_in);
  };
  document.title = "ready";
</script>`;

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
    write("studio", "index.html", STUDIO);
    league("new");
    write(`hand-ins/${MARKUP}`, "MyBot.sh", scripted("bot"));
    write("hand-ins/Maximiliana Wolfeschlegelsteinhausen", "MyBot.sh", scripted("bot", "g"));
    write("hand-ins/Bo", "MyBot.sh", `echo '${MARKUP} went wrong' >&2`);
    league("add", "hand-ins", "--each");
    league("rename", MARKUP, MARKUP);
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
    const isRefusal = (text) => /status of 4|ERR_CONNECTION_REFUSED/.test(text);
    page.on("console", (message) => isRefusal(message.text()) || problems.push(message.text()));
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

  async function watch(page, link) {
    await link.click();
    await page.locator("#board").waitFor();
    await page.locator("#notice").waitFor({ state: "hidden" });
  }

  const go = (page, name) => page.getByRole("navigation").getByRole("link", { name }).click();
  const firstGame = (part) => part.getByRole("link", { name: "Watch game" }).first();

  /** An open page refreshes itself on a timer, and at once when its tab is shown again. */
  const comeBack = (page) =>
    page.evaluate(() => document.dispatchEvent(new Event("visibilitychange")));

  async function downloaded(page, control) {
    const download = page.waitForEvent("download");
    await control.click();
    return (await download).path();
  }

  test("a student hands in, mends a mistake, asks for a game and learns from it", async (t) => {
    const page = await open(t, PHONE, invite("Zoë"));
    const upload = async (file) => {
      await page.getByLabel("Your bot").setInputFiles(file);
      await page.getByRole("button", { name: "Upload" }).click();
    };
    await upload({ name: "bot.zip", mimeType: "application/zip", buffer: Buffer.from("no") });
    await page.locator("#upload").getByText("refused").waitFor();
    write("typo", "MyBot.py", "print('bot'\n");
    await upload(zip("typo"));
    await page.locator("#failures").getByText("SyntaxError").first().waitFor();
    await fits(page, "student-failing");
    saltern("new", "mended");
    const source = readFileSync(join(FOLDER, "mended/bot.py"), "utf8");
    write("mended", "bot.py", `print("${MARKUP} thinks", file=open("bot-0.log", "w"))\n${source}`);
    await upload(zip("mended"));
    await page.locator("#versions").getByText("playing").waitFor();

    await page.getByLabel("Opponent").selectOption("idle");
    await page.getByRole("button", { name: "Play unranked" }).dblclick();
    await watch(page, firstGame(page.locator("#requested")));
    await fits(page, "game-phone");
    await go(page, "Your page");
    await page.locator("#findings").getByText("In its latest").waitFor();
    assert.equal(await page.locator("#requested .games > li").count(), 1);
    assert.equal(await page.locator("#requested [data-busy]").count(), 0);
    await fits(page, "student");
    await page.getByRole("link", { name: "See the games behind it" }).click();
    const solo = firstGame(page.locator("#marks li", { hasText: "Mining" }));
    await solo.waitFor();
    await fits(page, "mark");
    await watch(page, solo);
    await go(page, "Your page");

    await page.locator("#requested").getByRole("link", { name: "Log" }).click();
    await page.getByText(`${MARKUP} thinks`).waitFor();
    await fits(page, "log");
    const log = await downloaded(page, page.getByRole("button", { name: "Download log" }));
    assert.ok(readFileSync(log, "utf8").includes(`${MARKUP} thinks`));
    const replay = await downloaded(page, page.getByRole("link", { name: "Download replay" }));
    assert.match(saltern("stats", replay), /idle/);

    await go(page, "Your page");
    await page.getByLabel("Your alias").fill("Sea Otter");
    await page.getByRole("button", { name: "Change" }).click();
    await page.locator("#heading").getByText("Sea Otter").waitFor();
    await go(page, "Standings");
    assert.match(await page.locator("tr[aria-current]").innerText(), /Sea Otter/);
  });

  test("a student hands in from the studio, which is given no token", async (t) => {
    const page = await open(t, LAPTOP, invite("Di"));
    await page.locator("#upload").waitFor();
    await go(page, "Studio");
    await page.waitForFunction(() => document.title === "ready");
    const seen = await page.evaluate(() =>
      JSON.stringify([location.href, document.referrer, document.cookie, { ...localStorage }]),
    );
    assert.doesNotMatch(seen, /[0-9a-f]{32}/);
    await page.getByRole("button", { name: "Hand in" }).click();
    await page.getByText("The studio has packed your bot").waitFor();
    await page.getByText("Nothing has been handed in").waitFor();
    await page.getByRole("button", { name: "Hand in" }).click();
    await page.locator("#versions").getByText("playing").waitFor();
    assert.equal(await page.evaluate(() => localStorage.length), 0);
  });

  test("the teacher sees who is missing, what fails and how a mark came about", async (t) => {
    invite("Cy");
    const page = await open(t, LAPTOP, invite("--teacher"));
    assert.match(await page.locator("#missing").innerText(), /Cy/);
    const failure = page.locator("#failures li", { hasText: "Bo" });
    await failure.locator("summary").click();
    await failure.locator("pre").getByText(`${MARKUP} went wrong`).waitFor();
    const row = page.locator("#table tr", { hasText: MARKUP });
    assert.equal(await row.locator("td").nth(1).innerText(), "40");
    const marks = await downloaded(page, page.getByRole("button", { name: "Download" }));
    assert.match(readFileSync(marks, "utf8"), /\bBo,.*check_failed/);
    await page.getByLabel("The form of the file").selectOption("canvas");
    await downloaded(page, page.getByRole("button", { name: "Download" }));
    await page.getByText(/The file leaves out \d of the students/).waitFor();
    await fits(page, "teacher");
    await page.setViewportSize(PHONE.viewport);
    await fits(page, "teacher-phone");

    await row.getByRole("link").click();
    await page.locator("#marks").getByText("40 of 40").waitFor();
    assert.equal(await page.locator("form").count(), 0);
  });

  test("a visitor goes from the front page to a game, on the site and in its export", async (t) => {
    league("export", "-o", "public");
    const exported = pathToFileURL(join(FOLDER, "public/index.html")).href;
    for (const [name, device, link] of [
      ["laptop", LAPTOP, exported],
      ["phone", PHONE, address],
    ]) {
      const page = await open(t, device, link);
      await page.getByText("The <i>autumn</i> contest.").waitFor();
      assert.match(await page.locator("#leaders").innerText(), /\d+ ± \d+/);
      await fits(page, `front-${name}`);
      await watch(page, firstGame(page.locator("#featured")));
      await go(page, "Standings");
      await page.locator("figure [role=img] svg").waitFor();
      await fits(page, `standings-${name}`);
      await page.getByRole("link", { name: MARKUP }).click();
      await page.getByRole("heading", { name: "By opponent" }).waitFor();
      await fits(page, `results-${name}`);
      await watch(page, firstGame(page));
    }
  });

  test("an open page tells of the deadline, a revoked link and a stopped league", async (t) => {
    const withDeadline = (date) => write("class", "league.toml", `deadline = ${date}\n${SETTINGS}`);
    withDeadline("2999-01-01");
    const [own, front] = [await open(t, PHONE, invite("Ed")), await open(t, PHONE, address)];
    await own.getByText("Time left").waitFor();
    withDeadline("2001-01-01");
    for (const page of [own, front]) {
      await comeBack(page);
      await page.locator("#figures").getByText("Hand-ins closed").waitFor();
    }
    assert.equal(await own.locator("#upload").count(), 0);

    league("invite", "Ed", "--revoke");
    await own.getByRole("alert").getByText("This link is not valid").waitFor();
    server.kill("SIGKILL");
    await once(server, "exit");
    await comeBack(front);
    await front.getByRole("alert").getByText("The league does not answer").waitFor();
    await fits(front, "stopped");
  });
});
