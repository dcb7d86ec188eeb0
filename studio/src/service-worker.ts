// Keeps the studio's files for use offline. Python's are kept once they have been asked for.

/** A hash of the files, and their names. */
declare const BUILD: { hash: string; files: string[]; pythonFiles: string[] };

// TypeScript's library for pages lacks these, and cannot be combined with its library for workers.
interface WorkerEvent extends Event {
  request: Request;
  waitUntil(work: Promise<unknown>): void;
  respondWith(response: Promise<Response>): void;
}
const worker = globalThis as unknown as {
  registration: ServiceWorkerRegistration;
  clients: { claim(): Promise<void> };
  skipWaiting(): Promise<void>;
  addEventListener(name: string, listener: (event: WorkerEvent) => void): void;
};

const { scope } = worker.registration;
/** Several studios may share an origin. */
const PREFIX = `saltern-studio ${scope} `;
const [PAGE_CACHE, PYTHON_CACHE] = [PREFIX + BUILD.hash, PREFIX + PYTHON_FOLDER];

async function install(): Promise<void> {
  const cache = await caches.open(PAGE_CACHE);
  await cache.addAll(BUILD.files.map((file) => new Request(file, { cache: "no-cache" })));
  await worker.skipWaiting();
}

async function activate(): Promise<void> {
  for (const name of await caches.keys()) {
    const isStale = name.startsWith(PREFIX) && name !== PAGE_CACHE && name !== PYTHON_CACHE;
    if (isStale) await caches.delete(name);
  }
  await worker.clients.claim();
}

async function keepPython(): Promise<void> {
  const cache = await caches.open(PYTHON_CACHE);
  for (const file of BUILD.pythonFiles) if (!(await cache.match(file))) await cache.add(file);
}

worker.addEventListener("install", (event) => event.waitUntil(install()));
worker.addEventListener("activate", (event) => event.waitUntil(activate()));
worker.addEventListener("message", (event) => event.waitUntil(keepPython()));
worker.addEventListener("fetch", (event) => {
  const { url } = event.request;
  const file =
    url
      .slice(scope.length)
      .replace(/[?#].*/, "")
      .replace(/^index\.html$/, "") || "./";
  const isPython = BUILD.pythonFiles.includes(file);
  if (!url.startsWith(scope) || !(isPython || BUILD.files.includes(file))) return;
  const kept = caches.match(file, { cacheName: isPython ? PYTHON_CACHE : PAGE_CACHE });
  event.respondWith(kept.then((response) => response ?? fetch(event.request)));
});
