// Sets up a position and submits it.
import { api, card, empty, errorBox, field, h, loading, poll, refresh, select, tick, whileBusy } from "./dom.js";
import { gamePicker, keep, kept } from "./games.js";
import { jobTable } from "./jobs.js";
import { createSetup } from "./setup.js";

const LIMITS = { "a time": ["Seconds", 5], "a depth": ["Moves", 8], "a solution": null };

export async function analysePage() {
  const picker = await gamePicker(() => setup.reset());
  const setup = createSetup(picker, { onPlace: (place) => keep("place", place) });
  const limit = select(Object.keys(LIMITS), { id: "limit" });
  const amount = h("input", { id: "amount", type: "number", min: 0, step: "any", value: 5, required: true });
  const amountField = field("Seconds", amount);
  const algorithm = select(await api("algorithms"), { id: "algorithm" });
  const allMoves = h("input", { id: "all-moves", type: "checkbox" });
  const [submit, error] = [h("button.primary", { id: "submit" }, "Analyse"), errorBox()];
  limit.onchange = () => {
    amountField.hidden = amount.disabled = !LIMITS[limit.value];
    [amountField.firstChild.textContent, amount.value] = LIMITS[limit.value] ?? ["", ""];
  };
  const send = async () => {
    const limits = { "a time": { seconds: amount.valueAsNumber }, "a depth": { depth: Math.round(amount.valueAsNumber) } };
    const options = { limit: limits[limit.value] ?? "solve", algorithm: algorithm.value, all_moves: allMoves.checked };
    const { id } = await api("analyses", { ...(await setup.read()), ...options });
    location.href = `/analyses/${id}`;
  };
  const form = h("form.stack", { onsubmit: error.guard(() => whileBusy(submit, send)) },
    picker.element,
    h("div.row", {}, field("Search for", limit), amountField, field("Algorithm", algorithm)),
    tick("Score every move", allMoves),
    error,
    submit,
  );
  const [past, pastError] = [h("div", { id: "past" }, loading()), errorBox()];
  const drawPast = (jobs) => (jobs.length ? jobTable(jobs) : empty("Nothing has been analysed yet."));
  poll(3000, pastError, async () => refresh(past, await api("analyses"), drawPast));
  setup.reset(kept("place") ?? undefined);
  return [
    h("h1", {}, "Analyse"),
    h("div.split", {}, h("div.stack.side", {}, card("Search", form)), card(null, setup.element), h("div.rest", {}, card("Past analyses", pastError, past))),
  ];
}
