// As much of Node.js as bots use: the standard streams, the console, and files in memory.

import { EventEmitter } from "events";
import inspect from "object-inspect";
import path from "path-browserify";
import type { Program } from "../work/program.ts";
import type { Connection } from "./connection.ts";
import { createFs, writable } from "./node-fs.ts";

export interface Node {
  globals: Record<string, unknown>;
  modules: Record<string, unknown>;
}

const format = (...values: unknown[]): string =>
  values
    .map((value) => (typeof value === "string" ? value : inspect(value, { depth: 3 })))
    .join(" ");

export function createNode(program: Program, connection: Connection): Node {
  const stdin = new EventEmitter();
  const itself = (): EventEmitter => stdin;
  Object.assign(stdin, { fd: 0, setEncoding: itself, resume: itself, pause: itself });

  // Input comes in a task of its own, so that timers, errors and the collector get their turn.
  const { port1, port2 } = new MessageChannel();
  const feedInput = (): void => port2.postMessage(null);
  port1.onmessage = () => {
    const input = stdin.listenerCount("data") > 0 && connection.read();
    if (input) stdin.emit("data", input);
  };
  stdin.on("newListener", feedInput);

  // Throwing stops a bot that goes on writing after its end.
  const stream = (write: (text: string) => void) => (text: string) => {
    if (connection.isOver) throw new Error("EPIPE: the game is over");
    write(text);
  };
  const print = stream((text) => connection.print(text));
  const answer = stream((text) => {
    connection.write(text);
    if (text.includes("\n")) feedInput();
  });
  const lineTo =
    (write: (text: string) => void) =>
    (...values: unknown[]): void =>
      write(`${format(...values)}\n`);
  const [log, error] = [lineTo(answer), lineTo(print)];

  const exit = (status = 0): never => {
    const stop = new Error(`it exited with status ${status} before the end of the game`);
    connection.end({ reason: stop.message });
    throw stop;
  };
  const process = Object.assign(new EventEmitter(), {
    stdin,
    stdout: writable(answer),
    stderr: writable(print),
    argv: ["node", `/${program.entry}`],
    env: {},
    cwd: () => "/",
    exit,
    nextTick: queueMicrotask.bind(globalThis),
  });
  const modules = {
    events: EventEmitter,
    fs: createFs(program, connection, [answer, print]),
    path,
    perf_hooks: { performance },
    process,
    readline: { createInterface: () => readLines(stdin) },
    util: { format, inspect },
  };
  const globals = {
    process,
    global: globalThis,
    console: { ...console, log, info: log, debug: log, error, warn: error },
    setImmediate: setTimeout.bind(globalThis),
  };
  return { globals, modules };
}

/** What `readline.createInterface` returns. The engine only ever sends whole lines. */
function readLines(stdin: EventEmitter): EventEmitter {
  const reader = new EventEmitter();
  stdin.on("data", (text: string) => {
    for (const line of text.split("\n").slice(0, -1)) reader.emit("line", line);
  });
  const iterate = (): AsyncIterableIterator<string> => {
    const lines: string[] = [];
    const waiting: ((result: IteratorResult<string>) => void)[] = [];
    reader.on("line", (value: string) => {
      const resolve = waiting.shift();
      if (resolve) resolve({ value, done: false });
      else lines.push(value);
    });
    const next = (): Promise<IteratorResult<string>> => {
      const value = lines.shift();
      if (value !== undefined) return Promise.resolve({ value, done: false });
      return new Promise((resolve) => waiting.push(resolve));
    };
    const iterator = { next, [Symbol.asyncIterator]: () => iterator };
    return iterator;
  };
  const close = (): boolean => reader.emit("close");
  return Object.assign(reader, { close, [Symbol.asyncIterator]: iterate });
}
