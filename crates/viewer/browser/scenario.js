// Tests that use a page in Chromium as people do. Any console message fails a test.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { launch, openTab, settle, visit } from "./support.js";

/** The side of the map on which `spot` finds a cell. */
export const SIZE = 16;

const browser = await launch();
after(() => browser.close());

/** A test that gets a page with some helpers, each of which waits for the page to be drawn. */
export function scenario(name, address, act, device) {
  test(name, async (t) => {
    const { page, problems } = await openTab(browser, device);
    t.after(() => page.close());
    const settled =
      (read) =>
      async (...words) => {
        await settle(page);
        return read(...words);
      };
    const pixel = ([x, y]) => {
      const board = document.getElementById("board");
      const { left, top } = board.getBoundingClientRect();
      return [
        ...board
          .getContext("2d")
          .getImageData(x - left, y - top, 1, 1)
          .data.slice(0, 3),
      ];
    };
    const spot = async (x, y) => {
      const box = await page.locator("#board").boundingBox();
      const scale = Math.min(box.width, box.height) / SIZE;
      const at = (start, side, cell) => start + side / 2 + (cell + 0.5 - SIZE / 2) * scale;
      return [at(box.x, box.width, x), at(box.y, box.height, y)];
    };
    await visit(page, typeof address === "function" ? await address(t) : address);
    await act({
      page,
      spot,
      problems,
      press: async (...keys) => {
        for (const key of keys) await page.keyboard.press(key);
      },
      text: settled((selector) => page.locator(selector).innerText()),
      turn: settled(() => page.inputValue("#turn")),
      picture: settled(() => page.evaluate(() => document.getElementById("board").toDataURL())),
      colour: settled(async (x, y) => page.evaluate(pixel, await spot(x, y))),
    });
    assert.deepEqual(problems, []);
  });
}
