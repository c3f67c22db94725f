// A position that is pasted, played to or drawn.
import { createBoard, drawMark, offerMoves } from "./board.js";
import { api, button, empty, errorBox, field, fill, h, loading, sentence } from "./dom.js";

/** `onStep` hears of each step that is played, with the facts that it changes, and `onPlace` of each valid position. */
export function createSetup(picker, { onStep, onPlace }) {
  const board = createBoard();
  const [status, list, error] = [h("p.status", { "aria-live": "polite" }), h("div.moves"), errorBox()];
  const text = h("textarea.code", { id: "position", rows: 2, spellcheck: false });
  const editing = button("Edit board", () => toggle(), { id: "edit", "aria-pressed": false });
  const undo = button("Undo", () => go({ ...place, moves: place.moves.slice(0, -1) }), { id: "undo" });
  // `place` is the last position that was valid, and `draft` the board while it is being edited.
  let [place, state, draft, latest] = [{ position: null, moves: [] }, null, null, 0];
  const setup = { isReady: Promise.resolve() };

  function go(wanted, { keepsText = false } = {}) {
    const turn = ++latest;
    setup.isReady = error.guard(async () => {
      const found = await api("state", { game: picker.game, ...wanted });
      if (turn !== latest) return;
      [place, state] = [wanted, found];
      onPlace?.(place);
      if (!keepsText) text.value = state.position;
      draw();
    })();
    return setup.isReady;
  }

  function draw(choices = []) {
    status.textContent = sentence(state.status);
    undo.disabled = place.moves.length === 0;
    editing.disabled = state.grids.length === 0;
    if (draft) return drawEditor();
    const open = (moves, role) => moves.length > 1 && !choices[role];
    const role = [state.choices.findIndex(open), state.choices.findIndex((moves) => moves.length)].find((it) => it >= 0);
    if (role === undefined) {
      board.show(state);
      return fill(list);
    }
    const choose = error.guard(async (name) => {
      choices[role] = name;
      if (state.choices.some(open)) return draw(choices);
      const step = await api("step", { game: picker.game, ...place, choices });
      await go({ ...place, moves: [...place.moves, step.step] });
      onStep?.(step);
    });
    offerMoves(board, list, state, role, choose);
  }

  async function redraw() {
    drawEditor();
    const { position } = await api("redraw", { game: picker.game, ...place, cells: draft.marks, mover: draft.mover });
    text.value = position;
    await go({ position, moves: [] }, { keepsText: true });
  }

  function drawEditor() {
    const grid = state.grids[0];
    const onCell = (id, { marks }) => {
      const mark = marks.findIndex((other) => other.label === draft.brush);
      draft.marks[id] = mark < 0 || draft.marks[id].includes(mark) ? [] : [mark];
      setup.isReady = redraw().catch((failure) => (error.textContent = failure.message));
    };
    board.show(state, { marks: draft.marks, onCell });
    const brushes = [...new Map(state.grids.flatMap((it) => it.marks).map((mark) => [mark.label, mark])).values()];
    const brush = (label, face) => {
      const pick = () => {
        draft.brush = label;
        drawEditor();
        list.querySelector("[aria-pressed=true]").focus();
      };
      return h("button.brush", { type: "button", onclick: pick, title: label ?? "Clear", "aria-label": label ?? "Clear", "aria-pressed": draft.brush === label }, face);
    };
    const movers = !state.gdl && state.roles.length > 1 && h("select", { id: "mover" }, state.roles.map((role, at) => h("option", { selected: at === draft.mover }, role)));
    if (movers) movers.onchange = () => ((draft.mover = movers.selectedIndex), (setup.isReady = redraw()));
    const faces = brushes.map((mark) => brush(mark.label, drawMark(mark, grid, state)));
    fill(list, h("h3", {}, "Put on the board"), h("div.chips", {}, faces, brush(null, "⌫")), movers && field("To move", movers));
  }

  function toggle() {
    const marks = state.grids.flatMap((grid) => grid.cells.map((cell) => cell.marks));
    draft = draft ? null : { marks, mover: state.mover, brush: state.grids[0].marks[0]?.label };
    editing.ariaPressed = Boolean(draft);
    if (draft) draw();
    else go(place);
  }

  let timer;
  const readText = () => {
    [timer, draft, editing.ariaPressed] = [clearTimeout(timer), null, false];
    return go({ position: text.value.trim() || null, moves: [] }, { keepsText: true });
  };
  text.oninput = () => (timer = (clearTimeout(timer), setTimeout(readText, 300)));

  /** Starts again, from the initial position unless another is given. */
  setup.reset = async (start = { position: null, moves: [] }) => {
    [state, draft, editing.ariaPressed, status.textContent, text.value] = [null, null, false, "", ""];
    editing.disabled = undo.disabled = true;
    fill(list);
    const hasRules = picker.game.rules.trim();
    fill(board.element, hasRules ? loading() : empty("Paste some rules, and their board appears here."));
    if (!hasRules) return (latest++, (error.textContent = ""));
    await go(start);
    if (!state && error.textContent) fill(board.element, empty("There is no board to show."));
  };

  /** The game and the position as they stand, once all that was typed has been read. */
  setup.read = async () => {
    await (timer ? readText() : setup.isReady);
    if (!state || error.textContent) throw new Error("First mend the rules or the position.");
    return { game: picker.game, ...place };
  };

  const tools = h("div.row", {}, undo, button("Start again", () => setup.reset()), editing);
  setup.element = h("div.stack", {}, status, board.element, error, tools, list, field("Position", text));
  return setup;
}
