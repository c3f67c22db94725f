// Picks the page for the address.
import { analysePage } from "./analyse.js";
import { analysisPage } from "./analysis.js";
import { clusterPage } from "./cluster.js";
import { h } from "./dom.js";
import { matchPage } from "./match.js";
import { playPage } from "./play.js";
import { rulesPage } from "./rules.js";
import { scalingPage } from "./scaling.js";

const pages = {
  "": [analysePage, "/"],
  analyses: [analysisPage, "/"],
  play: [playPage, "/play"],
  matches: [matchPage, "/play"],
  rules: [rulesPage, "/rules"],
  cluster: [clusterPage, "/cluster"],
  scaling: [scalingPage, "/scaling"],
};
const [name = "", id] = location.pathname.split("/").filter(Boolean);
const [page, tab] = pages[name];
const main = document.querySelector("main");
document.querySelector(`nav a[href="${tab}"]`).setAttribute("aria-current", "page");
try {
  main.replaceChildren(...(await page(id)));
  document.title = `${main.querySelector("h1").textContent} - Plywood`;
} catch (error) {
  main.replaceChildren(
    h("h1", {}, "This page cannot be shown"),
    h("p.error", { role: "alert" }, error.message),
    h("p", {}, h("a", { href: tab }, "Go back")),
  );
}
