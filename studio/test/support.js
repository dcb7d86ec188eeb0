// Browsers, a static server for the built studio, and the things that a user does on its page.

import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { delimiter, dirname, extname, join, resolve } from "node:path";
import { deflateRawSync } from "node:zlib";
import puppeteer from "puppeteer-core";
import { ROOT } from "../tools/content.js";

export const DIST = join(ROOT, "dist/studio");
export const FOLDER = mkdtempSync(join(tmpdir(), "saltern-studio-"));
process.on("exit", () => rmSync(FOLDER, { recursive: true, maxRetries: 5 }));

const TARGET = resolve(ROOT, process.env.CARGO_TARGET_DIR ?? "target");
export const SALTERN = resolve(ROOT, process.env.SALTERN ?? join(TARGET, "debug/saltern"));
/** Every wait has this deadline, in milliseconds. No test depends on speed. */
const PATIENCE = 180_000;

/** Writes a bot into a new folder, and returns that. */
export function writeBot({ files }) {
  const folder = mkdtempSync(join(FOLDER, "bot-"));
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
  return folder;
}

/** Plays a bot under `saltern`, and returns the replay. */
export function playNatively(program, { opponent, size = 32, players = 2, seed }) {
  const cwd = writeBot(program);
  const command = `${program.entry.endsWith(".py") ? "python3" : "node"} ${program.entry}`;
  const flags = `--size ${size} --seed ${seed} --no-timeout --replay game.json`.split(" ");
  const opponents = Array(players - 1).fill(opponent);
  execFileSync(SALTERN, ["play", command, ...opponents, ...flags], { cwd, stdio: "pipe" });
  return JSON.parse(readFileSync(join(cwd, "game.json"), "utf8"));
}

const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css" };

/** Listens on loopback. `requests` has the path of each request, and `connections` counts them. */
export async function listen(respond) {
  const log = { requests: [], connections: 0 };
  const server = createServer((request, response) => {
    log.requests.push(request.url);
    respond(request.url, response);
  });
  server.on("connection", () => log.connections++);
  await once(server.listen(0, "127.0.0.1"), "listening");
  server.unref();
  const close = () => server.close().closeAllConnections();
  return Object.assign(log, { origin: `http://127.0.0.1:${server.address().port}`, close });
}

/** Serves the studio under a long path, with no header but the type. `extra` overrides files. */
export async function serveStudio(extra = {}) {
  const base = "/some/long/path/";
  const site = await listen((url, response) => {
    const name = url.slice(base.length) || "index.html";
    const file = join(DIST, name);
    const isThere = url.startsWith(base) && (name in extra || existsSync(file));
    response.writeHead(isThere ? 200 : 404, {
      "Content-Type": TYPES[extname(name)] ?? "text/plain",
    });
    response.end(isThere ? (extra[name] ?? readFileSync(file)) : "");
  });
  return Object.assign(site, { address: site.origin + base });
}

function find(variable, names) {
  const paths = names.flatMap((name) =>
    process.env.PATH.split(delimiter).map((folder) => join(folder, name)),
  );
  const path = process.env[variable] ?? paths.find(existsSync);
  if (!path) throw new Error(`${names[0]} is not on PATH; set ${variable} to its path`);
  return path;
}

/** Puppeteer's own flags are left out, because they put sandboxed frames into the page's process. */
export function launchChromium(...more) {
  const flags = [
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking",
    "--disable-component-update --disable-sync --disable-dev-shm-usage --disable-crash-reporter",
    "--disable-background-timer-throttling --disable-renderer-backgrounding --password-store=basic",
  ].flatMap((line) => line.split(" "));
  if (process.getuid?.() === 0) flags.push("--no-sandbox");
  return puppeteer.launch({
    executablePath: find("CHROMIUM", ["chromium", "chromium-browser", "google-chrome"]),
    ignoreDefaultArgs: true,
    args: [
      ...flags,
      ...more,
      `--user-data-dir=${mkdtempSync(join(FOLDER, "profile-"))}`,
      "about:blank",
    ],
    timeout: PATIENCE,
  });
}

/** Puppeteer's profile already turns off updates, telemetry and safe browsing. */
export const launchFirefox = () =>
  puppeteer.launch({
    browser: "firefox",
    executablePath: find("FIREFOX", ["firefox-esr", "firefox"]),
    timeout: PATIENCE,
    extraPrefsFirefox: {
      "network.captive-portal-service.enabled": false,
      "network.connectivity-service.enabled": false,
      "network.dns.disabled": true,
      "network.trr.mode": 5,
      "dom.push.connection.enabled": false,
      "app.normandy.enabled": false,
      "media.gmp-manager.updateEnabled": false,
    },
  });

export const LAPTOP = { width: 1366, height: 768 };

/** One tab of the studio. */
export class Tab {
  /** A tab with storage of its own, which closes when the test ends. */
  static async open(test, browser, address, viewport = LAPTOP) {
    const context = await browser.createBrowserContext();
    test.after(() => context.close());
    return Tab.inContext(context, address, viewport);
  }

  static async inContext(context, address, viewport = LAPTOP) {
    const page = await context.newPage();
    page.setDefaultTimeout(PATIENCE);
    await page.setViewport(viewport);
    const tab = Object.assign(new Tab(), { page, errors: [] });
    page.on("pageerror", (error) => tab.errors.push(String(error)));
    await page.goto(address);
    await page.waitForSelector(".cm-content");
    return tab;
  }

  async reload() {
    await this.page.reload();
    await this.page.waitForSelector(".cm-content");
  }

  /** Waits until `check` is true in the page. */
  until(check, ...values) {
    return this.page.waitForFunction(check, { polling: 50 }, ...values);
  }

  /** Waits until an element's text has `part`, and returns the whole. */
  async textWith(selector, part) {
    await this.until((s, p) => document.querySelector(s)?.textContent.includes(p), selector, part);
    return this.text(selector);
  }

  text(selector) {
    return this.page.$eval(selector, (element) => element.textContent);
  }

  texts(selector) {
    return this.page.$$eval(selector, (all) => all.map((element) => element.textContent));
  }

  /** Presses the first visible button with this label. */
  async press(label, within = "body") {
    const find = (within, label) =>
      [...document.querySelectorAll(`${within} button`)].find(
        (button) => button.textContent === label && button.checkVisibility(),
      );
    await (await this.until(find, within, label)).click();
  }

  async choose(setup) {
    await this.page.evaluate((fields) => {
      for (const [id, value] of Object.entries(fields)) document.getElementById(id).value = value;
    }, setup);
  }

  /** Waits until the game is on screen, or has failed to be, and returns the line above it. */
  async result() {
    await this.until(() => document.getElementById("run").textContent === "Run");
    return this.text("#result");
  }

  async run() {
    await this.result();
    await this.page.click("#run");
    return this.result();
  }

  async viewer() {
    return (await this.page.waitForSelector("#game iframe:not(.loading)")).contentFrame();
  }

  /** Types at the start of the file that is shown. */
  async type(text) {
    await this.page.focus(".cm-content");
    await this.shortcut("Home");
    await this.page.keyboard.type(text);
  }

  async shortcut(key) {
    await this.page.keyboard.down("Control");
    await this.page.keyboard.press(key);
    await this.page.keyboard.up("Control");
  }

  firstLine() {
    return this.text(".cm-line");
  }

  async drop(name, bytes) {
    await this.page.evaluate(
      (name, base64) => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(
          new File([Uint8Array.from(atob(base64), (c) => c.charCodeAt(0))], name),
        );
        document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
      },
      name,
      Buffer.from(bytes).toString("base64"),
    );
  }

  /** Presses a button that downloads a file, and returns the file's bytes. */
  async downloaded(selector) {
    await this.page.evaluate(() => {
      const { createObjectURL } = URL;
      window.saved = null;
      URL.createObjectURL = (blob) => {
        if (!blob.type) window.saved = blob;
        return createObjectURL(blob);
      };
      HTMLAnchorElement.prototype.click = () => {};
    });
    await this.page.click(selector);
    await this.until(() => window.saved);
    const address = await this.page.evaluate(
      () =>
        new Promise((resolve) => {
          const reader = Object.assign(new FileReader(), { onload: () => resolve(reader.result) });
          reader.readAsDataURL(window.saved);
        }),
    );
    return Buffer.from(address.split(",")[1], "base64");
  }

  async replay() {
    return JSON.parse(await this.downloaded("#save-replay"));
  }
}

/** The fragment of a link, made as docs/studio.md describes it. */
export function linkTo({ entry, files }, fields = {}) {
  const code = deflateRawSync(JSON.stringify({ version: 1, name: "Test", entry, files }));
  return `#${new URLSearchParams({ ...fields, code: code.toString("base64url") })}`;
}

/** A starter with one part of its main file replaced. */
export function edited({ entry, files }, part, replacement) {
  if (!files[entry].includes(part)) throw new Error(`${entry} lacks ${part}`);
  return { entry, files: { ...files, [entry]: files[entry].replace(part, () => replacement) } };
}

/** The starter, with `code` at the start of each turn. That is line 18 in JavaScript and 14 in Python. */
export function eachTurn(starter, code) {
  const line = starter.entry === "bot.py" ? "    me = game.me" : "  const { me } = game;";
  return edited(starter, line, `${line.match(/ */)[0]}${code}\n${line}`);
}
