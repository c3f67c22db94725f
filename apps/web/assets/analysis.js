// One analysis, as it runs and afterwards.
import { api, button, card, count, empty, errorBox, field, h, loading, poll, refresh, select, table } from "./dom.js";
import { keep, remember } from "./games.js";
import { createViewer } from "./viewer.js";

function drawSummary({ job, workers }, report) {
  if (report?.error) return h("p.error", { role: "alert" }, report.error);
  if (!report && job.state !== "active") return empty(job.failure ?? "It was cancelled before it had a result.");
  if (!report) return loading(workers ? "Searching" : "Waiting for a worker to join the cluster");
  const figure = (name, value) => h("div", {}, h("dt", {}, name), h("dd", {}, value));
  return [
    h("p.verdict", {}, h("strong", { id: "value" }, report.value), report.best_move && h("span", { id: "best" }, h("small", {}, "best move "), report.best_move)),
    h(`p.${report.proven ? "proven" : "note"}`, {}, report.certainty),
    h("dl.figures", {}, figure("Depth", report.depth), figure("Nodes", count(report.nodes)), figure("Seconds", report.seconds.toFixed(2)), figure("Workers", report.workers.length)),
  ];
}

export async function analysisPage(id) {
  const request = await api(`analyses/${id}/request`);
  const viewer = createViewer(request.game);
  const [summary, state, error] = [h("div", { "aria-live": "polite" }), h("span.badge", { id: "state" }), errorBox()];
  const [moves, iterations, choice] = [h("div", { id: "moves" }), h("div", { id: "iterations" }), h("div")];
  const cancel = button("Cancel", error.guard(() => api(`analyses/${id}/cancel`, {})), { id: "cancel", hidden: true });
  // The coordinator keeps iterations only while it is at them.
  let [progress, seen, place, shownMove] = [null, [], 0, null];
  const current = () => progress.results[place] ?? progress.iterations.at(-1);
  const start = () => ({ position: current()?.start ?? request.position, moves: request.moves });

  function draw() {
    const report = current();
    state.textContent = progress.job.state;
    cancel.hidden = progress.job.state !== "active";
    refresh(summary, [progress.job, progress.workers, report], () => drawSummary(progress, report));
    viewer.show({ ...start(), line: (report?.moves?.find((it) => it.move === shownMove) ?? report)?.pv ?? [] });
    const pick = (it) => button(it.move, () => ((shownMove = it.move), draw()), { className: "chip", "aria-current": it.move === shownMove, "data-key": it.move });
    const moveRow = (it) => [pick(it), it.value, h("span.line", {}, it.pv.slice(1, 7).join(" "))];
    refresh(moves, [report?.moves, shownMove], ([each]) => each?.length > 0 && card("Every move", table(["Move", "Score", "Then"], each.map(moveRow))));
    const row = (it) => [it.depth, it.value, count(it.nodes), it.seconds.toFixed(2), h("span.line", {}, it.pv.slice(0, 8).join(" "))];
    refresh(iterations, seen, () => seen.length > 0 && card("Iterations", table(["#Depth", "Score", "#Nodes", "#Seconds", "Line"], seen.toReversed().map(row))));
    const pickPosition = (event) => (([place, shownMove] = [event.target.selectedIndex, null]), draw());
    const numbers = progress.results.map((_, index) => index + 1);
    refresh(choice, numbers, () => numbers.length > 1 && field(`Position, of ${progress.job.positions}${progress.job.finished > numbers.length ? " (plywood jobs watch prints them all)" : ""}`, Object.assign(select(numbers, { onchange: pickPosition }), { selectedIndex: place })));
  }

  poll(250, error, async () => {
    progress = await api(`analyses/${id}`);
    const last = progress.results.length === 1 && progress.results[0];
    if (progress.iterations.length) seen = progress.iterations;
    else if (last?.pv && seen.length && (seen.at(-1).depth < last.depth || last.proven)) seen = [...seen.filter((it) => it.depth < last.depth), last];
    draw();
    return progress.job.state !== "active";
  });
  const reuse = () => {
    remember(request.game);
    keep("place", start());
    location.href = "/";
  };
  const result = card("Result", choice, summary, error, viewer.steps, h("div.row", {}, cancel, button("Change and analyse again", reuse)));
  summary.append(loading());
  return [
    h("div.title", {}, h("h1", {}, `Analysis ${id}: ${request.game.name}`), state),
    h("div.split", {}, h("div.stack.side", {}, result), card(null, viewer.element), h("div.stack.rest", {}, moves, iterations)),
  ];
}
