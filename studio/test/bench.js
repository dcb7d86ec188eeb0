// The studio's timed bars. Each is the median of five tries, on the seeds 1 to 5.

import { execFileSync } from "node:child_process";
import { starters } from "../tools/content.js";
import { FOLDER, launchChromium, linkTo, SALTERN, serveStudio, Tab } from "./support.js";

const SEEDS = [1, 2, 3, 4, 5];
const [site, browser] = [await serveStudio(), await launchChromium()];
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

function report(name, values, bar, unit = " ms") {
  const show = (value) => (unit === " ms" ? value.toFixed(0) : value.toFixed(2));
  const verdict = median(values) <= bar ? "holds" : "MISSED";
  console.log(
    `${name}: ${show(median(values))}${unit} (${values.map(show).join(", ")}); the bar of ${bar} ${verdict}`,
  );
  if (median(values) > bar) process.exitCode = 1;
}

/** Runs in the page: the time at which it has a result, and has been painted. */
const finished = () =>
  new Promise((resolve) => {
    const check = () => {
      if (!document.querySelector("#result strong")) return setTimeout(check, 5);
      requestAnimationFrame(() => resolve(performance.now()));
    };
    check();
  });

async function inNewProfile(address, action) {
  const context = await browser.createBrowserContext();
  const value = await action(await Tab.inContext(context, address));
  await context.close();
  return value;
}

/** From Run to the game on screen, and to its review. */
async function timeRun(tab, seed) {
  await tab.choose({ seed });
  const began = await tab.page.evaluate(() => {
    document.getElementById("run").click();
    return performance.now();
  });
  const shown = await tab.page.evaluate(finished);
  const viewer = await tab.viewer();
  await viewer.waitForFunction(() => /%/.test(document.getElementById("chances").textContent), {
    polling: 20,
  });
  return [shown - began, (await tab.page.evaluate(() => performance.now())) - began];
}

const opening = [];
for (const _ of SEEDS)
  opening.push(await inNewProfile(site.address, (tab) => tab.page.evaluate(finished)));
report("From opening to the first game", opening, 3000);

for (const [language, bar] of [
  ["javascript", 1000],
  ["python", 3000],
]) {
  await inNewProfile(site.address + linkTo(starters[language]), async (tab) => {
    const [first] = await timeRun(tab, 0);
    const times = [];
    for (const seed of SEEDS) times.push(await timeRun(tab, seed));
    report(
      `From Run to the result, ${language}`,
      times.map(([shown]) => shown),
      bar,
    );
    const review = median(times.map(([, reviewed]) => reviewed));
    console.log(
      `  to its review: ${review.toFixed(0)} ms; the first Run, with loading: ${first.toFixed(0)} ms`,
    );
  });
}

await inNewProfile(site.address + linkTo(starters.javascript), async (tab) => {
  const times = await tab.page.evaluate(async (seeds) => {
    const [worker, module] = [
      new Worker("engine.js"),
      await WebAssembly.compile(await (await fetch("saltern.wasm")).arrayBuffer()),
    ];
    const times = [];
    for (const seed of [0, ...seeds]) {
      const [{ port1, port2 }, began] = [new MessageChannel(), performance.now()];
      const setup = { opponent: "champion", size: 32, players: 2, seed };
      worker.postMessage({ module, name: "selfPlay", parameters: [setup] }, [port2]);
      const { data } = await new Promise((resolve) => Object.assign(port1, { onmessage: resolve }));
      times.push([performance.now() - began, data.value.score]);
    }
    return times.slice(1);
  }, SEEDS);
  const ratios = SEEDS.map((seed, index) => {
    const words = `play champion champion --size 32 --seed ${seed} --no-replay --json`.split(" ");
    const native = JSON.parse(execFileSync(SALTERN, words, { cwd: FOLDER, stdio: "pipe" }));
    const [time, score] = times[index];
    if (score !== native.stats[0].score) throw new Error(`Seed ${seed} gave another game`);
    return time / native.execution_time;
  });
  report("A champion's duel, over its native time", ratios, 2, " times");

  // Event Timing gives the time from a key to the next paint, and leaves out those below 16 ms.
  await tab.page.evaluate(() => {
    window.slowest = 16;
    new PerformanceObserver((list) => {
      for (const { name, duration } of list.getEntries()) {
        if (name === "keydown") window.slowest = Math.max(window.slowest, duration);
      }
    }).observe({ type: "event", durationThreshold: 16 });
  });
  const delays = [];
  for (const seed of SEEDS) {
    await tab.choose({ opponent: "champion", size: 64, seed });
    await tab.page.click("#run");
    await tab.type("//");
    await tab.page.keyboard.type("x".repeat(100), { delay: 50 });
    await tab.result();
    delays.push(
      await tab.page.evaluate(() => [window.slowest, Object.assign(window, { slowest: 16 })][0]),
    );
  }
  report("The slowest of 100 keys, during a game against the champion on 64 × 64", delays, 100);
});
await browser.close();
