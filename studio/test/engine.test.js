// The WebAssembly build plays as the native one does, and the page is small enough.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { builtInBots, initSync, signature } from "../bindings/saltern_wasm.js";
import { ROOT, read } from "../tools/content.js";
import { DIST } from "./support.js";

test("every built-in bot has its native signature", () => {
  initSync({ module: readFileSync(join(DIST, "saltern.wasm")) });
  const lines = read(ROOT, "crates/bots/tests/signatures.txt").split("\n");
  const names = JSON.parse(builtInBots()).map(({ name }) => name);
  assert.ok(names.includes("champion"));
  for (const name of names) {
    const latest = lines.findLast((line) => line.startsWith(`${name} `));
    assert.equal(signature(name), latest.split(" ")[2], name);
  }
});

test("everything but Python is at most 2.5 MB gzipped", (t) => {
  const files = readdirSync(DIST).filter((name) => !name.startsWith("pyodide-"));
  const size = files.reduce(
    (sum, name) => sum + gzipSync(readFileSync(join(DIST, name))).length,
    0,
  );
  t.diagnostic(`${size} bytes`);
  assert.ok(size <= 2_500_000, `${size} bytes`);
});
