// Writes dist/studio, from this folder and from wasm-bindgen's output. scripts/studio runs it.

import { createHash } from "node:crypto";
import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "esbuild";
import { lessons, ROOT, read, starters } from "./content.js";

const STUDIO = join(ROOT, "studio");
const [BINDINGS, PYODIDE] = [join(STUDIO, "bindings"), join(STUDIO, "node_modules/pyodide")];
const OUT = join(ROOT, "dist/studio");
const PYTHON_FOLDER = `pyodide-${JSON.parse(read(PYODIDE, "package.json")).version}/`;
const GLUE = join(BINDINGS, "saltern_wasm.js");
const BINARY = join(BINDINGS, "saltern_wasm_bg.wasm");

const wasm = await import(pathToFileURL(GLUE).href);
wasm.initSync({ module: readFileSync(BINARY) });
const content = { starters, lessons, opponents: JSON.parse(wasm.builtInBots()) };

/** @type {import("esbuild").Plugin} */
const contentPlugin = {
  name: "content",
  setup(build) {
    build.onResolve({ filter: /^studio:content$/ }, ({ path }) => ({ path, namespace: "content" }));
    build.onLoad({ filter: /./, namespace: "content" }, () => ({
      contents: JSON.stringify(content),
      loader: "json",
    }));
  },
};

/** The folders of the npm packages that are bundled. @type {Set<string>} */
const packages = new Set();

/** @type {(source: string, output: string, options?: import("esbuild").BuildOptions) => Promise<void>} */
async function bundle(source, output, options = {}) {
  const { metafile } = await build({
    absWorkingDir: STUDIO,
    entryPoints: [`src/${source}`],
    outfile: join(OUT, output),
    bundle: true,
    minify: true,
    target: "es2023",
    loader: { ".py": "text" },
    alias: { "studio:wasm": GLUE },
    plugins: [contentPlugin],
    ...options,
    define: {
      PYTHON_FOLDER: JSON.stringify(PYTHON_FOLDER),
      "import.meta.url": '"file:///"',
      ...options.define,
    },
    metafile: true,
  });
  for (const input of Object.keys(metafile.inputs)) {
    const [folder] = input.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/) ?? [];
    if (folder?.startsWith("node_modules")) packages.add(join(STUDIO, folder));
  }
}

/** @type {(folder: string) => string} */
function licenceOf(folder) {
  const { name, version, license, homepage = "" } = JSON.parse(read(folder, "package.json"));
  const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
  return `${name} ${version} (${license}) ${homepage}\n\n${file ? read(folder, file) : ""}`;
}

rmSync(OUT, { recursive: true, force: true });
await Promise.all([
  bundle("main.ts", "main.js", { format: "esm" }),
  bundle("style.css", "style.css"),
  bundle("engine/worker.ts", "engine.js"),
  bundle("sandbox/frame.ts", "frame.js"),
  bundle("sandbox/worker.ts", "sandbox.js"),
  bundle("sandbox/pyodide.ts", `${PYTHON_FOLDER}python.js`, {
    globalName: "bundle",
    external: ["node:*", "ws"],
  }),
]);
cpSync(join(STUDIO, "index.html"), join(OUT, "index.html"));
cpSync(BINARY, join(OUT, "saltern.wasm"));
for (const name of ["pyodide.asm.wasm", "python_stdlib.zip"]) {
  cpSync(join(PYODIDE, name), join(OUT, PYTHON_FOLDER, name));
}
const licences = [
  read(ROOT, "LICENSE"),
  read(ROOT, "NOTICE"),
  ...[...packages].sort().map(licenceOf),
];
writeFileSync(join(OUT, "licences.txt"), licences.join(`\n${"-".repeat(80)}\n\n`));

const names = readdirSync(OUT)
  .filter((name) => `${name}/` !== PYTHON_FOLDER)
  .sort();
const hash = createHash("sha256");
for (const name of names) hash.update(readFileSync(join(OUT, name)));
const BUILD = JSON.stringify({
  hash: hash.digest("hex").slice(0, 16),
  files: names.map((name) => (name === "index.html" ? "./" : name)),
  pythonFiles: readdirSync(join(OUT, PYTHON_FOLDER)).map((name) => PYTHON_FOLDER + name),
});
await bundle("service-worker.ts", "service-worker.js", { define: { BUILD } });
// A league's site answers this address itself.
writeFileSync(join(OUT, "league.json"), "null\n");
