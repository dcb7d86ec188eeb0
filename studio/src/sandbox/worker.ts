// The worker in which a bot plays. The engine is here too, so that Python can block on its input
// without shared memory, which would need special headers.

import init from "studio:wasm";
import { Connection } from "./connection.ts";
import { runJavaScript } from "./javascript.ts";
import { limitMemory } from "./memory.ts";
import { type Greeting, type Job, REASONS, type Report } from "./messages.ts";
import { loadPython } from "./python.ts";

const next = <T>(target: MessagePort | typeof globalThis): Promise<MessageEvent<T>> =>
  new Promise((resolve) => {
    target.onmessage = resolve;
  });

async function serve(): Promise<void> {
  const { data: module, ports } = await next<WebAssembly.Module>(globalThis);
  const [port] = ports;
  const send: (report: Report) => void = port.postMessage.bind(port);
  let connection: Connection | undefined;
  try {
    const { python } = (await next<Greeting>(port)).data;
    // A bot has one thread, and one way to talk.
    for (const name of ["Worker", "postMessage"]) Reflect.set(globalThis, name, undefined);
    await init({ module_or_path: module });
    const runPython = python && (await loadPython(python));
    limitMemory(() => connection?.end({ reason: REASONS.memory }));
    for (;;) {
      send({ kind: "ready" });
      const { program, setup } = (await next<Job>(port)).data;
      connection = new Connection(setup, send);
      if (!runPython) return runJavaScript(program, connection);
      if (runPython(program, connection) === "spoilt") return;
    }
  } catch (error) {
    if (connection) connection.end({ reason: String(error) });
    else send({ kind: "broken", text: String(error) });
  }
}

serve();
