// Walks along a line of steps on a board, by buttons and by the arrow keys.
import { changes, createBoard, offerMoves } from "./board.js";
import { api, button, errorBox, fill, h, loading, refresh, sentence } from "./dom.js";

export function createViewer(game) {
  const board = createBoard();
  const [status, steps, list, error] = [h("p.status", { "aria-live": "polite" }), h("ol.steps"), h("div.moves"), errorBox()];
  const states = new Map();
  let view = { position: null, moves: [], line: [] };
  let [at, drawn] = [0, null];

  function stateAfter(count) {
    const place = { position: view.position, moves: [...view.moves, ...view.line.slice(0, count)] };
    const key = JSON.stringify(place);
    if (!states.has(key)) states.set(key, api("state", { game, ...place }).catch((failure) => (states.delete(key), Promise.reject(failure))));
    return states.get(key);
  }

  const go = error.guard(async (wanted) => {
    at = Math.max(0, Math.min(wanted, view.line.length));
    const step = (name, index) => {
      const chip = h("button.chip", { type: "button", onclick: () => go(index + 1), "aria-current": index + 1 === at, "data-key": index }, name);
      return h("li", {}, chip, view.notes?.[index] && h("span.warning", {}, view.notes[index]));
    };
    refresh(steps, [view.line, at], () => view.line.map(step));
    const role = at === view.line.length ? view.role : undefined;
    const key = JSON.stringify([view.position, view.line.slice(0, at), role]);
    if (key === drawn) return;
    drawn = key;
    const states = Promise.all([stateAfter(at), at > 0 && stateAfter(at - 1)]);
    const [state, before] = await states.catch((failure) => ((drawn = null), Promise.reject(failure)));
    if (key !== drawn) return;
    status.textContent = `${at ? `After step ${at}` : "At the start"}: ${state.status}`;
    if (state.over) status.textContent = sentence(state.status);
    const classes = changes(before || null, state);
    if (role !== undefined) return offerMoves(board, list, state, role, view.onMove, { classes });
    board.show(state, { classes });
    fill(list);
  });

  addEventListener("keydown", (event) => {
    const wanted = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: view.line.length }[event.key];
    if (wanted === undefined || event.altKey || event.target.matches("input, select, textarea")) return;
    event.preventDefault();
    go(wanted);
  });

  const jump = (label, name, wanted) => button(label, () => go(wanted()), { "aria-label": name, title: name });
  const buttons = [jump("⇤", "First", () => 0), jump("←", "Back", () => at - 1), jump("→", "Forward", () => at + 1), jump("⇥", "Last", () => view.line.length)];
  const flip = button("Flip", () => (flip.ariaPressed = board.element.classList.toggle("flipped")), { id: "flip", "aria-pressed": false });
  fill(board.element, loading());
  return {
    element: h("div.stack", {}, status, board.element, error, h("div.row", {}, buttons, h("span.note", {}, "or the arrow keys"), flip), list),
    steps,
    /** With `role` and `onMove`, that role is offered its moves at the end of the line. `follows` stays at the end. */
    show(next) {
      const shared = next.line.findIndex((step, index) => step !== view.line[index]);
      const wanted = next.follows && at === view.line.length ? Infinity : shared < 0 ? at : Math.min(at, shared);
      view = next;
      return go(wanted);
    },
  };
}
