// The script of the sandboxed frame. It only starts and ends workers, which inherit its opaque origin
// and its policy. A bot never runs here, since a frame could navigate, and so reach the network.

export type FrameRequest =
  | { kind: "load"; binary: ArrayBuffer; script: string }
  /** These two come with a port. */
  | { kind: "start" }
  | { kind: "ping" };

let module: Promise<WebAssembly.Module>;
let address: string;
let worker: Worker | undefined;

addEventListener("message", async ({ source, data, ports }: MessageEvent<FrameRequest>) => {
  if (source !== parent) return;
  if (data.kind === "load") {
    module = WebAssembly.compile(data.binary);
    address = URL.createObjectURL(new Blob([data.script], { type: "text/javascript" }));
  } else if (data.kind === "start") {
    worker?.terminate();
    const started = new Worker(address);
    worker = started;
    started.postMessage(await module, [...ports]);
  } else ports[0].postMessage(null);
});
