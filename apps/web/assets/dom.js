// Elements, requests and numbers. Text only ever becomes a text node, so nothing that a user wrote is read as HTML.

/** `h("p.note", { id: "x", onclick }, ...children)`. A child that is null or false is left out. */
export function h(selector, properties = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes.filter(Boolean));
  for (const [key, value] of Object.entries(properties)) {
    if (key.includes("-")) element.setAttribute(key, value);
    else element[key] = value;
  }
  return fill(element, ...children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child !== null && child !== undefined && child !== false));
  return element;
}

/** Redraws only if the data has changed, and gives the focus back to the control with the same `data-key`. */
export function refresh(element, data, draw) {
  const text = JSON.stringify(data);
  if (element.shown === text) return;
  const key = element.contains(document.activeElement) && document.activeElement.dataset.key;
  element.shown = text;
  fill(element, draw(data));
  if (key) [...element.querySelectorAll("[data-key]")].find((it) => it.dataset.key === key)?.focus({ preventScroll: true });
}

export const field = (label, control) => h("label.field", {}, h("span", {}, label), control);
export const tick = (label, control) => h("label.tick", {}, control, label);
export const button = (label, onclick, more = {}) => h("button", { type: "button", onclick, ...more }, label);
export const select = (values, more) => h("select", more, values.map((it) => h("option", { value: it }, it)));
export const card = (title, ...children) => h("section.card", {}, title && h("h2", {}, title), children);
export const empty = (text) => h("p.empty", {}, text);
export const loading = (text = "Loading") => h("p.loading", { role: "status" }, text);
export const link = (href, text) => h("a", { href, "data-key": href }, text);

/** A heading that begins with `#` is for a column of numbers. */
export function table(headings, rows) {
  const kind = (tag, column) => (headings[column].startsWith("#") ? `${tag}.number` : tag);
  const head = h("tr", {}, headings.map((heading, column) => h(kind("th", column), { scope: "col" }, heading.replace("#", ""))));
  const body = rows.map((row) => h("tr", {}, row.map((cell, column) => h(kind("td", column), {}, cell))));
  return h("div.scroll", { tabIndex: 0 }, h("table", {}, h("thead", {}, head), h("tbody", {}, body)));
}

/** A place for an error. `guard(work)` makes a handler that shows what `work` throws there. */
export function errorBox() {
  const box = h("p.error", { role: "alert" });
  box.guard = (work) => async (event) => {
    if (event?.type === "submit") event.preventDefault();
    try {
      await work(event);
      box.textContent = "";
    } catch (error) {
      box.textContent = error.message;
    }
  };
  return box;
}

/** Keeps a button from being pressed again until its work is done. */
export async function whileBusy(control, work) {
  if (control.ariaBusy === "true") return;
  control.ariaBusy = "true";
  try {
    await work();
  } finally {
    control.ariaBusy = "false";
  }
}

export async function api(path, body) {
  const post = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(`/api/${path}`, post).catch(() => {
    throw new Error("The server does not answer.");
  });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

/** Calls `work` until it gives true. An error is shown, and tried again more slowly. */
export async function poll(milliseconds, box, work) {
  for (let isDone = false; !isDone; ) {
    await box.guard(async () => (isDone = await work()))();
    await new Promise((resolve) => setTimeout(resolve, box.textContent ? 2000 : milliseconds));
  }
}

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
export const count = (number) => (number === null ? "" : compact.format(number).replace("B", "G"));
export const percent = (share) => (share === null ? "" : `${Math.round(100 * share)}%`);
export const moment = (time) => new Date(time).toLocaleString(undefined, { dateStyle: "short", timeStyle: "short" });
export const sentence = (text) => text.replace(/^the /, "The ");
