// Runs Python bots in Pyodide, one after another.

import type { PyodideAPI } from "pyodide";
import type { Program } from "../work/program.ts";
import type { Connection, WrittenFiles } from "./connection.ts";
import { type Failure, LIMITS, type PythonFiles, REASONS } from "./messages.ts";
import type { start } from "./pyodide.ts";
import runner from "./runner.py";

/** As in runner.py. */
const FOLDER = "/bot";
/** Pyodide wants an address. The `fetch` below answers for it. */
const BASE = "file:///python/";

/** An interpreter is spoilt when its memory has grown to the limit, which cannot be undone. */
export type RunPython = (program: Program, connection: Connection) => "usable" | "spoilt";

export async function loadPython({ script, binary, library }: PythonFiles): Promise<RunPython> {
  const { fetch } = globalThis;
  const answer = async (address: unknown): Promise<Response> =>
    String(address).endsWith(".wasm")
      ? new Response(binary, { headers: { "Content-Type": "application/wasm" } })
      : new Response(library);
  // Pyodide refuses a worker that can import scripts, but an opaque origin has no other kind.
  Object.assign(globalThis, { fetch: answer, importScripts: undefined });
  const bundle: { start: typeof start } = new Function(`${script}; return bundle;`)();
  const pyodide = await bundle.start(BASE);
  globalThis.fetch = fetch;
  const scope = pyodide.toPy({});
  pyodide.runPython(runner, { globals: scope });
  const run: (program: string) => string = scope.get("run");

  return (program, connection) => {
    connectStreams(pyodide, connection);
    connection.files = writtenFiles(pyodide, program);
    const failure: Failure = JSON.parse(run(JSON.stringify(program)));
    const isFull = failure.reason.startsWith("MemoryError");
    connection.end(isFull ? { ...failure, reason: REASONS.memory } : failure);
    return isFull ? "spoilt" : "usable";
  };
}

function connectStreams(pyodide: PyodideAPI, connection: Connection): void {
  let unread = new Uint8Array();
  const read = (buffer: Uint8Array): number => {
    if (unread.length === 0) unread = new TextEncoder().encode(connection.read());
    if (unread.length === 0) {
      connection.end({
        reason: "it waited for input before it had answered",
        detail: "Each answer is one line on standard output, which must be flushed.",
      });
    }
    const part = unread.subarray(0, buffer.length);
    buffer.set(part);
    unread = unread.subarray(part.length);
    return part.length;
  };
  const writer = (take: (text: string) => void): { write(bytes: Uint8Array): number } => {
    const decoder = new TextDecoder();
    return {
      write(bytes) {
        // An error stops a bot that goes on writing after its end.
        if (connection.isOver) throw new pyodide.FS.ErrnoError(pyodide.ERRNO_CODES.EPIPE);
        take(decoder.decode(bytes, { stream: true }));
        return bytes.length;
      },
    };
  };
  pyodide.setStdin({ read });
  pyodide.setStdout(writer((text) => connection.write(text)));
  pyodide.setStderr(writer((text) => connection.print(text)));
}

function writtenFiles({ FS }: PyodideAPI, program: Program): WrittenFiles {
  const named = (ending: string): string[] => {
    const names: string[] = FS.analyzePath(FOLDER).exists ? FS.readdir(FOLDER) : [];
    return names
      .filter((name) => name.endsWith(ending) && !Object.hasOwn(program.files, name))
      .map((name) => `${FOLDER}/${name}`)
      .filter((file) => FS.isFile(FS.stat(file).mode));
  };
  const shown = new Map<string, number>();
  const textFrom = (file: string, offset: number): string => {
    const { size } = FS.stat(file);
    const bytes = new Uint8Array(Math.min(Math.max(size - offset, 0), LIMITS.files));
    const stream = FS.open(file, "r");
    FS.read(stream, bytes, 0, bytes.length, offset);
    FS.close(stream);
    shown.set(file, size);
    return new TextDecoder().decode(bytes);
  };
  return {
    newLogText: () =>
      named(".log")
        .map((file) => textFrom(file, shown.get(file) ?? 0))
        .join(""),
    flog: () => named(".flog").map((file) => textFrom(file, 0))[0] ?? "",
  };
}
