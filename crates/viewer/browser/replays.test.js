// Every replay opens. SALTERN_REPLAYS names other folders to try, separated as in PATH.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { delimiter, resolve } from "node:path";
import { test } from "node:test";
import { GAMES, launch, openTab, pageOf, settle, visit } from "./support.js";

const isReplay = (name) => /\.(hlt|json)$/.test(name) && !name.endsWith(".constants.json");

for (const folder of (process.env.SALTERN_REPLAYS ?? GAMES).split(delimiter)) {
  test(`every replay in ${folder} opens and shows its end`, async (t) => {
    const browser = await launch();
    t.after(() => browser.close());
    const { page, problems } = await openTab(browser, { viewport: { width: 400, height: 480 } });
    const names = readdirSync(folder, { recursive: true }).filter(isReplay);
    assert.ok(names.length > 0);
    for (const name of names) {
      await visit(page, pageOf(resolve(folder, name), "game"));
      await page.keyboard.press("End");
      await settle(page);
      const shown = await page.evaluate(() => {
        const [board, turn] = ["board", "turn"].map((id) => document.getElementById(id));
        const middle = board.getContext("2d").getImageData(board.width / 2, board.height / 2, 1, 1);
        const hasNumbers = !/NaN|undefined/.test(document.querySelector("#game").textContent);
        return { turn: turn.value, opacity: middle.data[3], hasNumbers };
      });
      const expected = { turn: "End", opacity: 255, hasNumbers: true, problems: [] };
      assert.deepEqual({ name, ...shown, problems }, { name, ...expected });
    }
    t.diagnostic(`${names.length} replays`);
  });
}
