// The game in hand, which goes from page to page.
import { api, field, h, select } from "./dom.js";

const OWN = "your own rules";
let bundled;

export const kept = (key) => JSON.parse(sessionStorage[key] ?? "null");

export function keep(key, value) {
  try {
    sessionStorage[key] = JSON.stringify(value);
  } catch {
    // Rules too long to keep still work on this page.
  }
}

/** A position belongs to its game, and goes with it. */
export function remember(game) {
  if (kept("game")?.rules !== game.rules) keep("place", null);
  keep("game", game);
}

/** A list to pick from, with a place to paste rules unless the page has its own. */
export async function gamePicker(onchange, { pastes = true } = {}) {
  bundled ??= await api("games");
  const list = select([...bundled.map((game) => game.name), OWN], { id: "game" });
  const pasted = h("textarea.code", { id: "pasted", rows: 7, spellcheck: false, value: kept("own") ?? "", placeholder: "Multigame or GDL" });
  const pasting = field("Rules", pasted);
  const picker = { element: h("div.stack", {}, field("Game", list), pastes && pasting) };
  picker.set = (game) => {
    const known = bundled.find((other) => other.rules === game.rules);
    picker.game = known ?? game;
    list.value = known?.name ?? OWN;
    if (!known) keep("own", (pasted.value = game.rules));
    pasting.hidden = Boolean(known);
    remember(picker.game);
  };
  picker.edit = (rules) => picker.set({ name: "rules", rules });
  list.onchange = () => {
    picker.set(bundled.find((game) => game.name === list.value) ?? { name: "rules", rules: pasted.value });
    onchange();
  };
  let timer;
  pasted.oninput = () => {
    picker.edit(pasted.value);
    clearTimeout(timer);
    timer = setTimeout(onchange, 400);
  };
  picker.set(kept("game") ?? bundled.find((game) => game.name === "othello"));
  return picker;
}
