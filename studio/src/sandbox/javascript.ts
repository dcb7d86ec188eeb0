// Runs a JavaScript bot's CommonJS modules, and finds the line of its error.

import path from "path-browserify";
import type { Program } from "../work/program.ts";
import type { Connection } from "./connection.ts";
import { type Failure, REASONS } from "./messages.ts";
import { createNode } from "./node.ts";

/** How stack traces name the bot's files. */
const SCHEME = "bot:///";
const FRAME = /bot:\/\/\/([^\s:()]+):(\d+)/;
const ONLY_COMMONJS = "Use require() and module.exports here, in place of import and export.";

export function runJavaScript({ entry, files }: Program, connection: Connection): void {
  const node = createNode({ entry, files }, connection);
  Object.assign(globalThis, node.globals);
  /** The file that is being compiled, or failed to be. */
  let parsing: string | null = null;
  addEventListener("error", (event) => {
    event.preventDefault();
    const file = event.error instanceof SyntaxError && parsing;
    const failure = describe(event.error ?? event.message);
    const detail = /\b(import|export)\b/.test(failure.reason) ? ONLY_COMMONJS : undefined;
    connection.end(file ? { reason: failure.reason, detail, file, line: event.lineno } : failure);
  });
  addEventListener("unhandledrejection", (event) => {
    event.preventDefault();
    connection.end(describe(event.reason));
  });

  const loaded = new Map<string, { exports: unknown }>();
  const load = (file: string): unknown => {
    const known = loaded.get(file);
    if (known) return known.exports;
    const module = { exports: file.endsWith(".json") ? JSON.parse(files[file]) : {} };
    loaded.set(file, module);
    if (file.endsWith(".json")) return module.exports;

    const folder = path.dirname(`/${file}`);
    const require = (name: string): unknown => {
      const builtIn = name.replace(/^node:/, "");
      if (Object.hasOwn(node.modules, builtIn)) return node.modules[builtIn];
      const stem = path.resolve(folder, name);
      const found = [stem, `${stem}.js`, `${stem}.json`, path.join(stem, "index.js")]
        .map((candidate) => candidate.slice(1))
        .find((candidate) => /^[./]/.test(name) && Object.hasOwn(files, candidate));
      if (found) return load(found);
      const others = Object.keys(node.modules).join(", ");
      throw new Error(`Cannot find module '${name}'. The studio has your files, and ${others}`);
    };
    require.main = loaded.get(entry);
    parsing = file;
    const body = compile(file, files[file]);
    parsing = null;
    body.call(module.exports, module.exports, require, module, `/${file}`, folder);
    return module.exports;
  };

  // An error must reach the listener above, since only there has a syntax error its line.
  setTimeout(() => load(entry));
}

function compile(file: string, text: string): (...parameters: unknown[]) => void {
  const address = SCHEME + encodeURIComponent(file).replace(/[()]/g, escape);
  const source = text.replace(/^#!/, "//");
  const head = "(function (exports, require, module, __filename, __dirname) {";
  // biome-ignore lint/security/noGlobalEval: running the user's code is this worker's job
  return globalThis.eval(`${head}${source}\n})\n//# sourceURL=${address}`);
}

function describe(error: unknown): Failure {
  const text = String(error);
  const reason = /out of memory|allocation failed/i.test(text) ? REASONS.memory : text;
  const stack = error instanceof Error ? (error.stack ?? "") : "";
  const frames = stack.split("\n").filter((frame) => FRAME.test(frame));
  const [, file, line] = frames[0]?.match(FRAME) ?? [];
  if (!file) return { reason };
  const detail = decodeURIComponent(frames.slice(0, 12).join("\n").replaceAll(SCHEME, ""));
  return {
    reason,
    detail: detail.replace(/^ +/gm, ""),
    file: decodeURIComponent(file),
    line: Number(line),
  };
}
