// Chromium, the saltern binary and a scratch folder, for the tests and the benchmark.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath, pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

export const ROOT = fileURLToPath(new URL("../../..", import.meta.url));
export const GAMES = join(ROOT, "testdata/conformance/games");
export const FOLDER = mkdtempSync(join(tmpdir(), "saltern-viewer-"));
process.on("exit", () => rmSync(FOLDER, { recursive: true }));

const TARGET = resolve(ROOT, process.env.CARGO_TARGET_DIR ?? "target");
export const SALTERN = process.env.SALTERN ?? join(TARGET, "debug/saltern");
const OPTIONS = { cwd: FOLDER, env: { ...process.env, BROWSER: "" } };

export const run = (program, ...words) =>
  execFileSync(program, words, { ...OPTIONS, encoding: "utf8", stdio: "pipe" });
export const saltern = (...words) => run(SALTERN, ...words);

/** A bot that gives its name and these orders, a turn each, and then none. "exit" crashes it. */
export function scripted(name, ...orders) {
  const lines = [name, ...orders].filter((line) => line !== "exit").map((line) => `'${line}'`);
  const rest = orders.includes("exit")
    ? "head -c 1 >/dev/null"
    : "yes '' | head -99; cat >/dev/null";
  return `printf '%s\\n' ${lines.join(" ")}; ${rest}`;
}

export const HALITE = join(dirname(SALTERN), "halite");
const CONSTANTS = JSON.parse(run(HALITE, "--print-constants", "x"));

/** Plays a short game on 16 × 16 in which moves are free, and returns its file. */
export function play(file, bots, { turns = 12, seed = 1, constants = {} } = {}) {
  const rules = JSON.stringify({ ...CONSTANTS, MOVE_COST_RATIO: 100_000, ...constants });
  writeFileSync(join(FOLDER, "constants.json"), rules);
  const flags = `--size 16 --seed ${seed} --turns ${turns} --constants constants.json --no-timeout`;
  saltern("play", ...bots, ...flags.split(" "), "--replay", file);
  return file;
}

/** Lets `change` alter a plain replay, to give it the traits of another engine's. */
export function edit(file, change) {
  const replay = JSON.parse(readFileSync(join(FOLDER, file), "utf8"));
  change(replay);
  writeFileSync(join(FOLDER, file), JSON.stringify(replay));
  return file;
}

/** Runs in the page: the visible texts that overlap another, or stick out of the screen's sides. */
export function illegibleTexts() {
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  const boxes = [];
  while (walker.nextNode()) {
    const node = walker.currentNode;
    if (!node.data.trim() || node.parentElement.closest("#facts, #source, #transport")) continue;
    const range = new Range();
    range.selectNode(node);
    for (const box of range.getClientRects()) if (box.width > 0) boxes.push({ node, box });
  }
  const overlap = (a, b) =>
    a.left < b.right - 1 && b.left < a.right - 1 && a.top < b.bottom - 4 && b.top < a.bottom - 4;
  const card = ({ node }) => node.parentElement.closest(".card");
  const isBad = (it) =>
    it.box.right > document.documentElement.clientWidth ||
    boxes.some((other) => other !== it && card(other) === card(it) && overlap(it.box, other.box));
  return boxes.filter(isBad).map(({ node }) => node.data);
}

/** Writes the page of `path`, and returns its address. */
export function pageOf(path, name, ...flags) {
  saltern("view", path, "-o", `${name}.html`, ...flags);
  return pathToFileURL(join(FOLDER, `${name}.html`)).href;
}

/** Serves the list of `path` until the test ends, and returns its address. */
export async function serve(test, path) {
  const server = spawn(SALTERN, ["view", path], {
    ...OPTIONS,
    stdio: ["ignore", "pipe", "ignore"],
  });
  test.after(() => server.kill());
  const signal = AbortSignal.timeout(60_000);
  return (await once(createInterface(server.stdout), "line", { signal }))[0];
}

export function launch() {
  const onPath = ["chromium", "chromium-browser", "google-chrome"].flatMap((name) =>
    process.env.PATH.split(delimiter).map((folder) => join(folder, name)),
  );
  const executablePath = process.env.CHROMIUM ?? onPath.find(existsSync);
  if (!executablePath) throw new Error("Chromium is not on PATH; set CHROMIUM to its path");
  return chromium.launch({ executablePath, args: ["--disable-gpu"] });
}

/** Waits until the page has drawn all that it has been asked to. */
export const settle = (page) =>
  page.evaluate(() => new Promise((done) => requestAnimationFrame(() => setTimeout(done))));

export async function visit(page, address) {
  await page.goto(address);
  await page.locator("#notice").waitFor({ state: "hidden" });
  await settle(page);
}

export const LAPTOP = { viewport: { width: 1366, height: 768 } };
export const PHONE = { viewport: { width: 360, height: 740 }, hasTouch: true, isMobile: true };

/** A tab, with the list of its console messages, errors and requests to anywhere else. */
export async function openTab(browser, device = LAPTOP) {
  const [page, problems] = [await browser.newPage(device), []];
  page.on("console", (message) => problems.push(message.text()));
  page.on("pageerror", (error) => problems.push(error.stack));
  page.on("request", (request) => {
    const isReview = /^http:\/\/127\.0\.0\.1:.*&analysis=true$/.test(request.url());
    if (!request.isNavigationRequest() && !isReview) problems.push(request.url());
  });
  return { page, problems };
}
