// A link's code is a stranger's. Every address here is a listener of these tests, on loopback.

import assert from "node:assert/strict";
import { after, describe, test } from "node:test";
import { starters } from "../tools/content.js";
import {
  eachTurn,
  launchChromium,
  launchFirefox,
  linkTo,
  listen,
  serveStudio,
  Tab,
} from "./support.js";

const { javascript, python } = starters;
const site = await serveStudio();
// A small heap is full soon, however busy the machine is.
const browser = await launchChromium("--js-flags=--max-old-space-size=256");
const firefox = await launchFirefox();
after(() => Promise.all([browser.close(), firefox.close()]));
const open = (t, program, where = browser) =>
  Tab.open(t, where, site.address + linkTo(program, { opponent: "idle" }));

/** A bot that tries each expression, prints which ones worked, and exits. */
const trying = (attempts) => ({
  entry: "MyBot.js",
  files: {
    "MyBot.js": `const settled = (it, good) => new Promise((yes, no) => { it[good] = yes; it.onerror = no; });
      const attempts = {${Object.entries(attempts).map(([name, code]) => `${name}: async () => ${code}`)}};
      Promise.allSettled(Object.values(attempts).map((attempt) => attempt())).then((results) => {
        console.error("worked:", Object.keys(attempts).filter((_, i) => results[i].status === "fulfilled").join());
        process.exit();
      });`,
  },
});

test("a link's code runs only when Run is pressed, even after it has been saved", async (t) => {
  const tab = await open(t, eachTurn(javascript, "throw 1;"));
  for (const _ of ["opened", "saved and reloaded"]) {
    // The page has decided by the time that it registers its service worker.
    await tab.until(() => navigator.serviceWorker.controller);
    assert.deepEqual([await tab.text("#run"), await tab.text("#result")], ["Run", ""]);
    await tab.type("// ");
    await tab.reload();
  }
  assert.match(await tab.run(), /^Terminated/);
});

test("a bot reaches no network", async (t) => {
  const listener = await listen((_, response) => response.end());
  const attempts = (origin) => ({
    fetch: `fetch("${origin}/from-bot", { mode: "no-cors" })`,
    request: `{ const it = new XMLHttpRequest(); it.open("GET", "${origin}/from-bot", false); it.send(); }`,
    socket: `settled(new WebSocket("${origin.replace("http", "ws")}/from-bot"), "onopen")`,
    events: `settled(new EventSource("${origin}/from-bot"), "onopen")`,
    script: `importScripts("${origin}/from-bot")`,
    module: `import("${origin}/from-bot")`,
    font: `new FontFace("a", "url(${origin}/from-bot)").load()`,
    worker: 'new Worker("data:text/javascript,")',
    peer: "new RTCPeerConnection()",
    control: "1",
  });
  for (const [{ origin }, where] of [
    [listener, browser],
    [site, browser],
    [listener, firefox],
  ]) {
    const tab = await open(t, trying(attempts(origin)), where);
    await tab.run();
    assert.equal(await tab.textWith("#prints", "worked"), "worked: control\n");
  }
  const request = `js.XMLHttpRequest.new(); it.open("GET", "${listener.origin}/from-bot", False); it.send()`;
  const tab = await open(t, eachTurn(python, `import js; it = ${request}`));
  await tab.run();
  assert.match(await tab.text("#failure"), /line 14: JsException: NetworkError/);

  assert.equal(listener.connections, 0);
  assert.ok(!site.requests.includes("/from-bot"));
  // The listener does hear a page that has no wall.
  await tab.page.goto(`${listener.origin}/control`);
  assert.ok(listener.requests.includes("/control"));
});

test("a bot reaches neither the page, nor the saved work, nor a token", async (t) => {
  const program = trying({
    parent: "parent.document",
    document: "document.cookie",
    local: "localStorage.length",
    session: "sessionStorage.length",
    database: 'settled(indexedDB.open("a"), "onsuccess")',
    caches: "caches.keys()",
    files: "navigator.storage.getDirectory()",
    serviceWorker: "navigator.serviceWorker.getRegistrations()",
    message: "postMessage({ turn: 5 })",
    origin: '{ if (origin === "null") throw 1; }',
    address: `{ if (!/code=|${site.origin.slice(7)}/.test(location.href)) throw 1; }`,
    control: "1",
  });
  for (const where of [browser, firefox]) {
    const tab = await open(t, program, where);
    await tab.run();
    assert.equal(await tab.textWith("#prints", "worked"), "worked: control\n");
  }
});

test("what one bot leaves in Python, the next bot does not meet", async (t) => {
  const code =
    'import json; print("found", hasattr(json, "mark")); json.mark = 1; raise SystemExit';
  const tab = await open(t, eachTurn(python, code));
  await tab.run();
  await tab.page.evaluate(
    (hash) => location.assign(hash),
    linkTo(eachTurn(python, `print(2); ${code}`)),
  );
  await tab.textWith(".cm-content", "print(2)");
  await tab.run();
  assert.equal(await tab.textWith("#prints", "2"), "2\nfound False\n");
});

describe("a runaway bot is ended with the reason, and the next game plays", {
  concurrency: 2,
}, () => {
  const cases = [
    [javascript, 'console.log("before"); for (;;);', "it gave no answer for 10 seconds"],
    [
      javascript,
      'for (;;) try { console.log("x".repeat(999)); } catch {}',
      "it printed more than 8 MiB",
    ],
    [javascript, 'for (;;) process.stdout.write("x".repeat(99999));', "a line of more than 1 MiB"],
    [
      javascript,
      'for (;;) game.log(game.me.shipyard, "x".repeat(99999));',
      "more than 32 MiB to files",
    ],
    [
      javascript,
      "for (const all = []; ; ) all.push(new Float64Array(1e7));",
      "it ran out of memory",
    ],
    [
      javascript,
      "for (const all = []; ; ) all.push(Array(1e6).fill(0.5));",
      "it ran out of memory",
    ],
    [python, 'while True: print("x" * 99999)', "it printed more than 8 MiB"],
    [python, "all = bytes(1500 << 20)", "line 14: it ran out of memory"],
  ];
  for (const [starter, code, reason] of cases) {
    test(code, async (t) => {
      const tab = await open(t, eachTurn(starter, code));
      assert.match(await tab.run(), /^Terminated/);
      assert.match(await tab.text("#failure"), new RegExp(`on turn 1.*${reason}`));
      if (code.includes("before")) await tab.textWith("#prints", "before");
      await tab.drop(starter.entry, eachTurn(starter, "return []").files[starter.entry]);
      await tab.textWith(".cm-content", "return []");
      assert.match(await tab.run(), /5,000 to 5,000/);
    });
  }
});

test("Stop ends a game, while typing goes on", async (t) => {
  const tab = await open(
    t,
    eachTurn(javascript, "for (const end = Date.now() + 500; Date.now() < end; );"),
  );
  await tab.press("Run");
  await tab.type("typed");
  assert.match(await tab.firstLine(), /^typed/);
  await tab.press("Stop");
  assert.equal(await tab.result(), "Stopped");
});
