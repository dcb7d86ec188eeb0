// Small helpers for building the page. Text always goes in as text.

export type Child = Node | string | false | null | undefined;

export function byId<T extends HTMLElement = HTMLElement>(id: string): T {
  const element = document.getElementById(id);
  if (!element) throw new Error(`The page has no #${id}.`);
  return element as T;
}

export function fill(parent: HTMLElement, ...children: Child[]): void {
  parent.replaceChildren(...children.filter((child): child is Node | string => Boolean(child)));
}

/** A string as `properties` is the class. */
export function el<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]> | string = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  Object.assign(element, typeof properties === "string" ? { className: properties } : properties);
  fill(element, ...children);
  return element;
}

export function table(head: string[], rows: Child[][]): HTMLTableElement {
  const row = (cells: Child[]): Node => el("tr", {}, ...cells.map((cell) => el("td", {}, cell)));
  const titles = el("tr", {}, ...head.map((title) => el("th", {}, title)));
  return el("table", {}, el("thead", {}, titles), el("tbody", {}, ...rows.map(row)));
}

export const number = (value: number): string => Math.round(value).toLocaleString("en");

/** Shows a message above the panes, or removes it if `text` is empty. */
export function notify(text: string, kind: "bad" | "warning" = "warning"): void {
  Object.assign(byId("notice"), { hidden: !text, className: `card ${kind}` });
  byId("notice-text").textContent = text;
}

export const messageOf = (error: unknown): string =>
  error instanceof DOMException && error.name === "QuotaExceededError"
    ? "The browser has no more room for this site. Delete some versions or bots."
    : error instanceof Error
      ? error.message
      : String(error);

/** Runs `action`, and shows its error, unless the user stopped it. */
export async function attempt(action: () => unknown): Promise<void> {
  try {
    await action();
  } catch (error) {
    if (error instanceof DOMException && error.name === "AbortError") return;
    byId<HTMLDialogElement>("dialog").close();
    notify(messageOf(error), "bad");
  }
}

export function onClick(id: string, action: () => unknown): void {
  byId(id).addEventListener("click", () => attempt(action));
}

export function onSubmit(form: HTMLElement, action: () => unknown): void {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    attempt(action);
  });
}

export const button = (label: string, action: () => unknown, className = ""): HTMLButtonElement =>
  el("button", { type: "button", className, onclick: () => attempt(action) }, label);

export function showDialog(title: string, ...content: Child[]): void {
  byId("dialog-title").textContent = title;
  fill(byId("dialog-body"), ...content);
  const dialog = byId<HTMLDialogElement>("dialog");
  if (!dialog.open) dialog.showModal();
  const first = dialog.querySelector<HTMLElement>("#dialog-body input, #dialog-body .primary");
  (first ?? dialog.querySelector("button"))?.focus();
}

export const closeDialog = (): void => byId<HTMLDialogElement>("dialog").close();

/** A form of one line of text and a button. */
export function textForm(
  label: string,
  value: string,
  verb: string,
  action: (text: string) => unknown,
): HTMLFormElement {
  const input = el("input", { ariaLabel: label, placeholder: label, value, maxLength: 60 });
  Object.assign(input, { required: true, pattern: ".*\\S.*", onfocus: () => input.select() });
  const form = el("form", "controls", input, el("button", "primary", verb));
  onSubmit(form, () => action(input.value.trim()));
  return form;
}

export function download(name: string, bytes: Uint8Array): void {
  const href = URL.createObjectURL(new Blob([new Uint8Array(bytes)]));
  el("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Marks one tab of a list, which then is the list's only stop for the Tab key. */
export function selectTab(list: HTMLElement, isSelected: (tab: HTMLElement) => boolean): void {
  const tabs = [...list.querySelectorAll("button")];
  for (const tab of tabs) {
    Object.assign(tab, {
      ariaSelected: String(isSelected(tab)),
      tabIndex: isSelected(tab) ? 0 : -1,
    });
  }
  list.onkeydown = ({ key }) => {
    const step = Number(key === "ArrowRight") - Number(key === "ArrowLeft");
    if (step === 0) return;
    const next = tabs[(tabs.findIndex(isSelected) + step + tabs.length) % tabs.length];
    next.click();
    next.focus();
  };
}
