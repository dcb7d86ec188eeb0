// Reading the data that a page holds, or that follows it. It is JSON, deflated and in base64.

/** In milliseconds: how often a script that is not there yet is asked for, and for how long. */
const [RETRY_DELAY, PATIENCE] = [300, 60_000];

/** @type {(packed: string) => Promise<unknown>} */
function decode(packed) {
  const text = atob(packed);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  const inflated = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Response(inflated).json();
}

/** The page's data block of that name, or null. @type {(name: string) => Promise<unknown>} */
export async function unpack(name) {
  const block = document.getElementById(`data-${name}`);
  return block && decode(block.textContent ?? "");
}

/** Data that is still being worked out, or null if it never comes. A page that is a file can load only scripts. @type {(address: string) => Promise<unknown>} */
export const load = (address) =>
  new Promise((resolve) => {
    addEventListener("data", (event) => resolve(decode(/** @type {CustomEvent} */ (event).detail)));
    const request = () => {
      const script = document.createElement("script");
      script.nonce = document.querySelector("style")?.nonce ?? "";
      script.src = address;
      script.onerror = () => {
        script.remove();
        const mayCome = location.protocol === "file:" && performance.now() < PATIENCE;
        if (mayCome) setTimeout(request, RETRY_DELAY);
        else resolve(null);
      };
      document.head.append(script);
    };
    request();
  });
