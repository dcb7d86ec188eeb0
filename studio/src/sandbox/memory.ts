// The limit on the memory that a browser does not limit itself: buffers, and WebAssembly's memories,
// of which Python's heap is one. It catches mistakes. It is no wall against code that means harm,
// which can at worst crash its own process.

import { LIMITS, REASONS } from "./messages.ts";

const PAGE_BYTES = 65_536;
/** Smaller buffers are not counted. They are mostly in the heap, which the browser limits. */
const COUNTED_BYTES = 4096;
const BUFFER_KINDS = [
  ArrayBuffer,
  Int8Array,
  Uint8Array,
  Uint8ClampedArray,
  Int16Array,
  Uint16Array,
  Int32Array,
  Uint32Array,
  Float32Array,
  Float64Array,
  BigInt64Array,
  BigUint64Array,
];

export function limitMemory(onExcess: () => void): void {
  let buffers: WeakRef<ArrayBufferLike>[] = [];
  let total = 0;
  const count = (buffer: ArrayBufferLike): void => {
    buffers.push(new WeakRef(buffer));
    total += buffer.byteLength;
    if (total <= LIMITS.memory) return;
    buffers = buffers.filter((reference) => reference.deref());
    total = buffers.reduce((sum, reference) => sum + (reference.deref()?.byteLength ?? 0), 0);
    if (total <= LIMITS.memory) return;
    onExcess();
    throw new RangeError(REASONS.memory);
  };

  for (const kind of BUFFER_KINDS) {
    const counting: typeof kind = new Proxy(kind, {
      construct(target, parameters, subclass) {
        const made = Reflect.construct(
          target,
          parameters,
          subclass === counting ? target : subclass,
        );
        const buffer = made.byteLength >= COUNTED_BYTES && (made.buffer ?? made);
        if (buffer && buffer !== parameters[0]) count(buffer);
        return made;
      },
    });
    Reflect.set(kind.prototype, "constructor", counting);
    Reflect.set(globalThis, kind.name, counting);
  }

  const { grow } = WebAssembly.Memory.prototype;
  WebAssembly.Memory.prototype.grow = function (this: WebAssembly.Memory, pages: number): number {
    // Python turns this into a MemoryError, at the line that asked.
    if (this.buffer.byteLength + pages * PAGE_BYTES > LIMITS.memory) {
      throw new RangeError(REASONS.memory);
    }
    return grow.call(this, pages);
  };
}
