// The private page. The token stays in the address's fragment, and is sent only in a header.

const MAX_UPLOAD_BYTES = 20 * 1024 * 1024;
const content = find(document, "#private", HTMLElement);
/** The HTML that the server last sent for each part that follows the league, by id. */
const shown = new Map();
let timer = 0;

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

/** @param {unknown} error */
const reason = (error) => (error instanceof Error ? error.message : String(error));

/** @type {(path: string, options?: RequestInit) => Promise<Response>} */
async function call(path, options = {}) {
  const headers = { Authorization: `Bearer ${encodeURIComponent(location.hash.slice(1))}` };
  const response = await fetch(`api/${path}`, { ...options, headers }).catch(() => {
    throw new Error("The league does not answer.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

/** @type {(path: string, options?: RequestInit) => Promise<string>} */
const text = async (path, options) => (await call(path, options)).text();

/** Loads the page, and later replaces only the parts that changed and are not being read. */
async function refresh(force = false) {
  try {
    const fresh = document.createElement("div");
    fresh.innerHTML = await text("page");
    const isFirst = shown.size === 0;
    for (const part of fresh.querySelectorAll("[data-live]")) {
      const [old, html] = [document.getElementById(part.id), part.innerHTML];
      const isRead = !force && old?.querySelector("details[open]");
      if (isRead || shown.get(part.id) === html) continue;
      shown.set(part.id, html);
      old?.replaceWith(part);
    }
    if (isFirst) content.replaceChildren(fresh);
  } catch (error) {
    if (shown.size === 0) content.textContent = reason(error);
  }
  clearTimeout(timer);
  timer = setTimeout(refresh, content.querySelector("[data-busy]") ? 1000 : 15_000);
}

/**
 * What each form does. It returns a sentence for the form's output.
 * @type {Record<string, (form: HTMLFormElement) => Promise<string>>}
 */
const ACTIONS = {
  upload(form) {
    const [file] = find(form, "[name=file]", HTMLInputElement).files ?? [];
    if (file.size > MAX_UPLOAD_BYTES) throw new Error("The file is over the limit of 20 MiB.");
    return text(`upload?name=${encodeURIComponent(file.name)}`, { method: "POST", body: file });
  },
  request(form) {
    const fields = [...new FormData(form)].map(([name, value]) => [name, String(value)]);
    return text(`request?${new URLSearchParams(fields)}`, { method: "POST" });
  },
  async review() {
    find(document, "#findings", HTMLElement).innerHTML = await text("review", { method: "POST" });
    return "";
  },
  async marks() {
    const href = URL.createObjectURL(await (await call("marks")).blob());
    Object.assign(document.createElement("a"), { href, download: "marks.csv" }).click();
    return "";
  },
};

document.addEventListener("submit", async (event) => {
  event.preventDefault();
  const form = event.target;
  if (!(form instanceof HTMLFormElement)) return;
  const button = find(form, "button", HTMLButtonElement);
  const output = find(form, "output", HTMLOutputElement);
  [button.disabled, output.className, output.value] = [true, "", "Working…"];
  try {
    output.value = await ACTIONS[form.id](form);
  } catch (error) {
    [output.className, output.value] = ["bad", reason(error)];
  }
  button.disabled = false;
  refresh(true);
});

document.addEventListener(
  "toggle",
  async ({ target }) => {
    if (!(target instanceof HTMLDetailsElement) || !target.open || !target.dataset.log) return;
    const log = await text(`log/${target.dataset.log}`).catch(reason);
    find(target, "pre", HTMLElement).textContent = log;
  },
  true,
);

addEventListener("hashchange", () => location.reload());
refresh();
