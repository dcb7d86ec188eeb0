// The main path, in both browsers: the page plays the games of `saltern`, and shows them.

import assert from "node:assert/strict";
import { after, describe, test } from "node:test";
import { starters } from "../tools/content.js";
import {
  eachTurn,
  launchChromium,
  launchFirefox,
  linkTo,
  playNatively,
  serveStudio,
  Tab,
} from "./support.js";

const site = await serveStudio();

for (const [name, launch] of Object.entries({ Chromium: launchChromium, Firefox: launchFirefox })) {
  describe(name, async () => {
    const browser = await launch();
    after(() => browser.close());

    test("a first visit plays the starter's game of saltern, and an edit survives a reload", async (t) => {
      const tab = await Tab.open(t, browser, site.address);
      const native = playNatively(starters.javascript, { opponent: "novice", seed: 1 });
      const [own, other] = native.game_statistics.player_statistics.map((player) =>
        player.final_production.toLocaleString("en"),
      );
      assert.match(
        await tab.result(),
        new RegExp(`^(Won|Lost) ${own} to ${other} · novice, seed 1$`),
      );
      assert.deepEqual((await tab.replay()).full_frames, native.full_frames);

      await tab.type("console.error('at the start');");
      await tab.reload();
      assert.match(await tab.firstLine(), /^console.error\('at the start'\);/);
      await tab.run();
      await tab.textWith("#prints", "at the start");
      assert.deepEqual(tab.errors, []);
    });

    test("the Python starter plays its game of saltern twice, with prints", async (t) => {
      const setup = { opponent: "apprentice", size: 32, players: 4, seed: 7 };
      const program = eachTurn(starters.python, 'print("é", game.turn, len(returning))');
      const tab = await Tab.open(t, browser, site.address + linkTo(program, { ...setup, turn: 3 }));
      const native = playNatively(program, setup);
      for (const _ of ["a new interpreter", "the same one"]) {
        await tab.run();
        assert.deepEqual((await tab.replay()).full_frames, native.full_frames);
        assert.equal(await tab.textWith("#prints", "é 3"), "é 3 0\n");
      }
    });

    test("an error marks its line and leads to its turn", async (t) => {
      const program = eachTurn(starters.javascript, "if (game.turn === 37) game.nothing();");
      const tab = await Tab.open(t, browser, site.address + linkTo(program));
      assert.match(await tab.run(), /^Terminated/);
      assert.match(
        await tab.text("#failure"),
        /on turn 37, in MyBot.js, line 18: TypeError: game.nothing/,
      );
      assert.match(await tab.text(".error-line"), /game.nothing/);
      await tab.press("halite.js");
      await tab.type("\n\n) ");
      await tab.run();
      assert.match(await tab.text("#failure"), /at its start, in halite.js, line 3: SyntaxError/);
    });
  });
}
