// One match, as it is played and afterwards.
import { api, button, card, empty, errorBox, h, link, loading, poll, refresh, table } from "./dom.js";
import { createViewer } from "./viewer.js";

export async function matchPage(id) {
  const game = await api(`matches/${id}/rules`);
  const viewer = createViewer(game);
  const [players, turn, error, pollError] = [h("div"), h("div", { id: "turn", "aria-live": "polite" }, loading()), errorBox(), errorBox()];
  const noSteps = empty("Nothing has been played yet.");
  const abort = button("Call it off", error.guard(() => api(`matches/${id}/abort`, {})), { id: "abort", hidden: true });

  async function update() {
    const { match, steps, asked, over, error: failure } = await api(`matches/${id}`);
    const role = over ? undefined : asked[0];
    const onMove = error.guard((name) => api(`matches/${id}/move`, { role, after: steps.length, name }));
    const notes = steps.map((step) => step.errors.map((lapse, at) => lapse && `${match.roles[at]}: ${lapse}, replaced`).filter(Boolean).join("; "));
    viewer.show({ position: null, moves: [], line: steps.map((step) => step.step), notes, follows: !over || !abort.hidden, role, onMove });
    [abort.hidden, noSteps.hidden] = [over, steps.length > 0];
    refresh(players, match, () => table(["Role", "Player", "#Goal"], match.roles.map((name, at) => [name, match.players[at] ?? "the manager", match.goals?.[at]])));
    refresh(turn, [role, over, failure], () => {
      if (failure) return h("p.error", {}, failure);
      if (over) return h("p.status", {}, match.goals ? "The match is over." : "The match was called off.");
      return role === undefined ? loading("Thinking") : h("p.status.proven", {}, `Your move, as ${match.roles[role]}.`);
    });
    return over;
  }

  poll(150, pollError, update);
  const side = card("Match", players, turn, error, pollError, h("div.row", {}, abort, link("/play", "All matches")));
  return [h("h1", {}, game.name), h("div.split", {}, h("div.side", {}, side), card(null, viewer.element), h("div.rest", {}, card("Steps", viewer.steps, noSteps)))];
}
