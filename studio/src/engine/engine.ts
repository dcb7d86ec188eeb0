// Calls into the engine's worker.

import { asset, textAsset } from "../assets.ts";
import type { Calls, Reply, Request } from "./worker.ts";

let code: Promise<[WebAssembly.Module, string]> | undefined;

async function loadCode(): Promise<[WebAssembly.Module, string]> {
  const [binary, script] = await Promise.all([asset("saltern.wasm"), textAsset("engine.js")]);
  const address = URL.createObjectURL(new Blob([script], { type: "text/javascript" }));
  return [await WebAssembly.compile(binary), address];
}

export class Engine {
  #worker: Worker | undefined;
  #waiting = new Set<(error: Error) => void>();

  async call<Name extends keyof Calls>(
    name: Name,
    ...parameters: Parameters<Calls[Name]>
  ): Promise<ReturnType<Calls[Name]>> {
    code ??= loadCode();
    const [module, address] = await code.catch((error) => {
      code = undefined;
      throw error;
    });
    this.#worker ??= new Worker(address);
    const { port1, port2 } = new MessageChannel();
    this.#worker.postMessage({ module, name, parameters } satisfies Request, [port2]);
    return new Promise((resolve, reject) => {
      this.#waiting.add(reject);
      port1.onmessage = ({ data }: MessageEvent<Reply>) => {
        port1.close();
        if ("value" in data) resolve(data.value as ReturnType<Calls[Name]>);
        else if (data.isTrap) this.#end(new Error(`The engine failed: ${data.error}`));
        else reject(new Error(data.error));
        this.#waiting.delete(reject);
      };
    });
  }

  /** Gives up the calls that are under way. */
  abort(): void {
    if (this.#waiting.size > 0) this.#end(new DOMException("Stopped", "AbortError"));
  }

  #end(error: Error): void {
    this.#worker?.terminate();
    this.#worker = undefined;
    for (const reject of this.#waiting) reject(error);
    this.#waiting.clear();
  }
}

/** For calls that are soon over. */
export const engine = new Engine();
