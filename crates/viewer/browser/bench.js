// The page's size and speed on one replay. Run it through bench/viewer.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { statSync } from "node:fs";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { FOLDER, launch, openTab, pageOf, SALTERN, visit } from "./support.js";

const [LOADS, SCRUBS, IDLE_SECONDS] = [5, 300, 10];

const quantile = (values, share) =>
  values.toSorted((a, b) => a - b)[Math.round(share * (values.length - 1))].toFixed(1);

/** Runs in the page: moves the scrubber far on every frame, and returns the frames' lengths. */
async function scrub(count) {
  const scrubber = document.getElementById("scrubber");
  const times = [];
  for (let frame = 0; frame <= count; frame++) {
    scrubber.value = (frame * 37) % scrubber.max;
    scrubber.dispatchEvent(new Event("input"));
    await new Promise(requestAnimationFrame);
    times.push(performance.now());
    if (Number(document.getElementById("turn").value) !== scrubber.valueAsNumber + 1) {
      throw new Error("the page fell behind the scrubber");
    }
  }
  return times.slice(1).map((time, frame) => time - times[frame]);
}

/** The milliseconds until `saltern view` hands the page to the browser, and until it has reviewed the game. */
async function timeCommand() {
  const env = { ...process.env, BROWSER: "", TMPDIR: FOLDER };
  const [start, command] = [performance.now(), spawn(SALTERN, ["view", process.argv[2]], { env })];
  const until = (emitter, event) => once(emitter, event).then(() => performance.now() - start);
  return Promise.all([until(command.stderr, "data"), until(command, "exit")]);
}

const runs = [];
for (let run = 0; run < LOADS; run++) runs.push(await timeCommand());
const [opened, reviewed] = [0, 1].map((index) => runs.map((times) => times[index]));
console.log(
  `command: median ${quantile(opened, 0.5)} ms to the browser, ${quantile(reviewed, 0.5)} ms to the review`,
);

const address = pageOf(resolve(process.argv[2]), "game");
console.log(`page: ${(statSync(fileURLToPath(address)).size / 1e6).toFixed(2)} MB`);

const browser = await launch();
const system = await browser.newBrowserCDPSession();
/** Of all the browser's processes, in milliseconds. */
async function cpuTime() {
  const { processInfo } = await system.send("SystemInfo.getProcessInfo");
  return 1000 * processInfo.reduce((total, { cpuTime }) => total + cpuTime, 0);
}

const loads = [];
let tab;
for (let load = 0; load < LOADS; load++) {
  await tab?.page.close();
  tab = await openTab(browser, { viewport: { width: 1440, height: 810 } });
  await tab.page.addInitScript(() => {
    // The frame after the board is drawn is the first that shows it.
    window.shown = new Promise((done) => {
      const painted = () => requestAnimationFrame(() => setTimeout(() => done(performance.now())));
      new PerformanceObserver(painted).observe({ type: "mark" });
    });
  });
  await visit(tab.page, address);
  loads.push(await tab.page.evaluate(() => window.shown));
}
console.log(`first picture: median ${quantile(loads, 0.5)} ms, worst ${quantile(loads, 1)} ms`);

const { page, problems } = tab;
const beforeScrubbing = await cpuTime();
const frames = await page.evaluate(scrub, SCRUBS);
const work = ((await cpuTime()) - beforeScrubbing) / SCRUBS;
console.log(
  `scrubbing: median ${quantile(frames, 0.5)} ms a frame, 95th percentile ${quantile(frames, 0.95)} ms,`,
  `${work.toFixed(1)} ms of CPU a frame`,
);

const tools = await page.context().newCDPSession(page);
await tools.send("Performance.enable", { timeDomain: "threadTicks" });
async function workDone() {
  const { metrics } = await tools.send("Performance.getMetrics");
  const find = (name) => 1000 * metrics.find((metric) => metric.name === name).value;
  return [find("ScriptDuration"), find("TaskDuration")];
}
await page.waitForTimeout(2000);
const before = await workDone();
await page.waitForTimeout(1000 * IDLE_SECONDS);
const [script, all] = (await workDone()).map((time, index) => (time - before[index]).toFixed(1));
console.log(
  `paused for ${IDLE_SECONDS} s: ${script} ms of script, ${all} ms of CPU in the page's thread`,
);

await browser.close();
if (problems.length > 0) throw new Error(problems.join("\n"));
