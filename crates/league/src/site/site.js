// Keeps a served page up to date, and sends the private page's forms.
//
// The token comes in the address's fragment and is sent only in a header. The tab keeps it in its
// session storage, which ends with the tab, and which no worker of the studio's can read.

const MAX_UPLOAD_BYTES = 20 * 1024 * 1024;
/** Milliseconds between refreshes: while something is under way, and otherwise. */
const [BUSY_DELAY, QUIET_DELAY] = [1000, 15_000];
const ANSWER_TIME = 30_000;
/** Keys in the browser's storage. The studio writes the last one. */
const [TOKEN, OWN_KEY, FROM_STUDIO] = ["saltern-token", "saltern-entrant", "saltern-hand-in"];

const status = find(document, "#status", HTMLElement);
const privatePage = document.getElementById("private");
/** The HTML that the server last sent for each live part, by id. */
const shown = new Map();
/** The reviews that were asked for without a click. */
const requestedReviews = new Set();
/** What the studio left to be handed in, as JSON. */
let fromStudio = "";
let timer = 0;
let latestRefresh = 0;

/**
 * @template {Element} Kind
 * @param {ParentNode} parent
 * @param {string} selector
 * @param {new () => Kind} kind
 */
function find(parent, selector, kind) {
  const element = parent.querySelector(selector);
  if (element instanceof kind) return element;
  throw new Error(`The page has no ${selector}.`);
}

/** A browser that blocks storage throws at any use of it. @type {(use: () => string | null | void) => string} */
function withStorage(use) {
  try {
    return use() ?? "";
  } catch {
    return "";
  }
}

const linkToken = privatePage && location.hash.slice(1);
const token = linkToken || withStorage(() => sessionStorage.getItem(TOKEN));
if (linkToken) {
  withStorage(() => sessionStorage.setItem(TOKEN, linkToken));
  withStorage(() => sessionStorage.removeItem(OWN_KEY));
}

/** @param {unknown} error */
const reason = (error) => (error instanceof Error ? error.message : String(error));

/** @type {(address: string, options?: RequestInit) => Promise<Response>} */
async function ask(address, options) {
  const silent = "The league does not answer, so this page may be out of date.";
  const response = await fetch(address, options).catch(() => null);
  if (response?.ok) return response;
  // The league explains a refusal in plain text. Anything else is a proxy's or a whole page.
  const isExplained = response?.headers.get("content-type")?.startsWith("text/plain");
  if (response && isExplained) throw new Error(await response.text());
  throw new Error(response?.status === 404 ? "This page is no longer there." : silent);
}

/** @type {(path: string, options?: RequestInit) => Promise<Response>} */
const call = (path, options) =>
  ask(`api/${path}`, {
    ...options,
    headers: { Authorization: `Bearer ${encodeURIComponent(token)}` },
  });

/** @type {(path: string, body?: Blob) => Promise<string>} */
const post = async (path, body) => (await call(path, { method: "POST", body })).text();

/** Whether the reader has opened a part's details, or waits for its form's answer. @type {(part: Element) => boolean} */
const isInUse = (part) => part.querySelector("details[open], button:disabled") !== null;

/** Fetches the page again, and replaces the live parts that changed and are not in use. */
async function refresh(force = false) {
  clearTimeout(timer);
  const own = ++latestRefresh;
  try {
    const options = { signal: AbortSignal.timeout(ANSWER_TIME) };
    const response = privatePage
      ? call(`page${location.search}`, options)
      : ask(location.pathname + location.search, options);
    const html = await (await response).text();
    if (own !== latestRefresh) return;
    show(new DOMParser().parseFromString(html, "text/html").body, force);
    status.hidden = true;
  } catch (error) {
    if (own !== latestRefresh) return;
    [status.textContent, status.hidden] = [reason(error), false];
  }
  document.body.classList.toggle("stale", !status.hidden);
  schedule();
}

function schedule() {
  const isBusy = status.hidden && document.querySelector("[data-busy]");
  timer = setTimeout(() => document.hidden || refresh(), isBusy ? BUSY_DELAY : QUIET_DELAY);
}

/** @type {(fresh: HTMLElement, force: boolean) => void} */
function show(fresh, force) {
  const isFirst = privatePage && !privatePage.querySelector("h1");
  for (const part of fresh.querySelectorAll("[data-live]")) {
    const [old, html] = [document.getElementById(part.id), part.outerHTML];
    if (shown.get(part.id) === html || (old && !force && isInUse(old))) continue;
    shown.set(part.id, html);
    if (!old) continue;
    const { scrollLeft } = old;
    old.replaceWith(part);
    part.scrollLeft = scrollLeft;
  }
  if (isFirst) privatePage.replaceChildren(...fresh.childNodes);
  if (privatePage) preparePrivatePage(privatePage);
  markOwnRows();
}

/** @type {(page: HTMLElement) => void} */
function preparePrivatePage(page) {
  const key = page.querySelector("[data-me]")?.getAttribute("data-me");
  if (key) withStorage(() => sessionStorage.setItem(OWN_KEY, key));
  // With the token, these links also work in a new tab.
  for (const link of page.querySelectorAll("a")) {
    if (link.pathname === location.pathname) link.hash = token;
  }
  const offer = document.getElementById("from-studio");
  if (offer?.hidden) {
    // It leaves the storage at once, so that the computer's next user is not offered it.
    fromStudio = withStorage(() => localStorage.getItem(FROM_STUDIO));
    withStorage(() => localStorage.removeItem(FROM_STUDIO));
    offer.hidden = fromStudio === "";
  }

  const review = document.getElementById("review");
  const wanted = review?.dataset.wanted;
  if (review instanceof HTMLFormElement && wanted && !requestedReviews.has(wanted)) {
    requestedReviews.add(wanted);
    review.requestSubmit();
  }
}

function markOwnRows() {
  const key = withStorage(() => sessionStorage.getItem(OWN_KEY));
  const rows = [...document.querySelectorAll("[data-entrant]")];
  for (const row of rows)
    row.ariaCurrent = row.getAttribute("data-entrant") === key ? "true" : null;
  const [button, own] = [document.getElementById("find-me"), rows.find((row) => row.ariaCurrent)];
  if (!button) return;
  button.hidden = !own;
  button.onclick = () => own?.scrollIntoView({ block: "center" });
}

/** @type {(form: HTMLFormElement) => URLSearchParams} */
const fieldsOf = (form) =>
  new URLSearchParams([...new FormData(form)].map(([name, value]) => [name, String(value)]));

/** @type {(file: File) => Promise<string>} */
function upload(file) {
  if (file.size > MAX_UPLOAD_BYTES) throw new Error("The file is over the limit of 20 MiB.");
  return post(`upload?name=${encodeURIComponent(file.name)}`, file);
}

/** @type {(path: string, download: string) => Promise<string>} */
async function save(path, download) {
  const response = await call(path);
  const href = URL.createObjectURL(await response.blob());
  Object.assign(document.createElement("a"), { href, download }).click();
  const leftOut = Number(response.headers.get("saltern-left-out"));
  if (leftOut === 0) return "";
  throw new Error(
    `The file leaves out ${leftOut} of the students, whose ids on that site are not known. ` +
      "Give its class list to `saltern league enrol`.",
  );
}

/**
 * What each form does, by its id. It returns a sentence for the form's output.
 * @type {Record<string, (form: HTMLFormElement, choice: string) => Promise<string>>}
 */
const ACTIONS = {
  async upload(form) {
    const [file] = find(form, "[name=file]", HTMLInputElement).files ?? [];
    const answer = await upload(file);
    form.reset();
    return answer;
  },
  async "from-studio"(form, choice) {
    let answer = "Nothing was handed in. Your work is still in the studio.";
    if (choice !== "discard") {
      const packed = JSON.parse(fromStudio);
      if (packed?.version !== 1) throw new Error("Press Hand in in the studio again.");
      const bytes = Uint8Array.from(atob(packed.base64), (letter) => letter.charCodeAt(0));
      answer = await upload(new File([bytes], packed.name));
    }
    for (const part of form.querySelectorAll("p, button")) part.remove();
    return answer;
  },
  request: (form) => post(`request?${fieldsOf(form)}`),
  alias: (form) => post(`alias?${fieldsOf(form)}`),
  review: () => post("review").then(() => ""),
  marks: (form) => save(`marks?${fieldsOf(form)}`, "marks.csv"),
  log: ({ dataset }) => save(`log/${dataset.game}${location.search}`, `game-${dataset.game}.log`),
};

document.addEventListener("submit", async (event) => {
  event.preventDefault();
  const form = event.target;
  if (!(form instanceof HTMLFormElement)) return;
  const buttons = [...form.querySelectorAll("button")];
  if (buttons.some((button) => button.disabled)) return;
  const output = find(form, "output", HTMLOutputElement);
  for (const button of buttons) button.disabled = true;
  [output.className, output.value] = ["", "Working…"];
  try {
    output.value = await ACTIONS[form.id](form, event.submitter?.getAttribute("value") ?? "");
  } catch (error) {
    [output.className, output.value] = ["bad", reason(error)];
  }
  for (const button of buttons) button.disabled = false;
  // What the reader has opened stays open when the page asked for a review by itself.
  refresh(event.submitter !== null);
});

// The first click of a double click may be answered before the second comes.
document.addEventListener("click", (event) => {
  if (event.detail > 1 && event.target instanceof HTMLButtonElement) event.preventDefault();
});

if (privatePage && !token) {
  const advice = "Open the private link that your teacher gave you. It leads to your own page.";
  privatePage.append(Object.assign(document.createElement("p"), { textContent: advice }));
} else {
  document.addEventListener("visibilitychange", () => document.hidden || refresh());
  if (privatePage) refresh();
  else {
    for (const part of document.querySelectorAll("[data-live]")) shown.set(part.id, part.outerHTML);
    markOwnRows();
    schedule();
  }
}
if (privatePage) addEventListener("hashchange", () => location.reload());
