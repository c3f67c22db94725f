// Starts a match, and lists the matches and the leaderboard.
import { api, card, empty, errorBox, field, fill, h, link, loading, moment, poll, refresh, select, table, whileBusy } from "./dom.js";
import { gamePicker } from "./games.js";

const REMOTE = "a remote player";

function matchTable(matches) {
  const seats = (it) => it.roles.map((role, at) => `${it.players[at] ?? "manager"}${it.goals ? ` ${it.goals[at]}` : ""}`).join(", ");
  return table(["Game", "Players", "Started"], matches.map((it) => [link(`/matches/${encodeURIComponent(it.id)}`, it.game), seats(it), moment(1000 * it.started)]));
}

function drawLists({ live, saved, leaderboard, unreadable }) {
  const row = (it) => [it.player, it.matches, it.score.toFixed(1), it.interval.map((end) => end.toFixed(0)).join(" to "), it.errors];
  return [
    live.length > 0 && card("Under way", matchTable(live)),
    card("Leaderboard", h("div", { id: "leaderboard" }, leaderboard.length ? table(["Player", "#Matches", "#Score", "#95% interval", "#Errors"], leaderboard.map(row)) : empty("It fills as matches end."))),
    card("Saved matches", saved.length ? matchTable(saved) : empty("No match has been saved yet."), unreadable > 0 && h("p.warning", {}, `Files in the folder that are not match records: ${unreadable}`)),
  ];
}

export async function playPage() {
  const { players } = await api("matches");
  const [seats, error, pollError, lists] = [h("div.stack"), errorBox(), errorBox(), h("div.stack", {}, loading())];
  const seconds = h("input", { id: "seconds", type: "number", min: 0.01, max: 600, step: "any", value: 1, required: true });
  const submit = h("button.primary", { id: "submit" }, "Play");

  function seat(role, place) {
    const url = h("input", { type: "url", placeholder: "http://127.0.0.1:9147", hidden: true, "aria-label": `The URL for ${role}` });
    const list = select(["human", ...players, REMOTE], { id: `player-${place}`, onchange: () => (url.required = !(url.hidden = list.value !== REMOTE)) });
    list.selectedIndex = Math.min(place, 1);
    return Object.assign(h("div.row", {}, field(role, list), url), { player: () => (list.value === REMOTE ? url.value : list.value) });
  }

  const showSeats = error.guard(async () => {
    const game = picker.game;
    fill(seats, game.rules.trim() && loading());
    const state = game.rules.trim() && (await api("state", { game }).finally(() => game === picker.game && fill(seats)));
    if (state && game === picker.game) fill(seats, state.roles.filter((role) => role.toLowerCase() !== "random").map(seat));
  });
  const picker = await gamePicker(showSeats);
  const start = async () => {
    const { id } = await api("matches", { game: picker.game, players: [...seats.querySelectorAll(".row")].map((it) => it.player()), seconds: seconds.valueAsNumber });
    location.href = `/matches/${id}`;
  };
  showSeats();
  poll(3000, pollError, async () => refresh(lists, await api("matches"), drawLists));
  const form = h("form.stack", { onsubmit: error.guard(() => whileBusy(submit, start)) }, picker.element, seats, field("Seconds a move, for programs", seconds), error, submit);
  return [h("h1", {}, "Play"), h("div.split.even", {}, card("New match", form), h("div", {}, pollError, lists))];
}
