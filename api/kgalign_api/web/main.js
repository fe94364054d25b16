// Shows the view that the address names. A view is `async (context) => nodes`, in views/NAME.js.

import { jobFrame } from "./components/job-frame.js";
import { slot } from "./components/states.js";
import { key } from "./lib/api.js";
import { current } from "./lib/route.js";

const PAGES = { "": "jobs", new: "new-job", compare: "compare" };
const main = document.querySelector("main");
const content = slot();
let leaving = new AbortController();

function show() {
  leaving.abort();
  leaving = new AbortController();
  const { path, query } = current();
  const context = { query, signal: leaving.signal };
  document.querySelector("#forget").hidden = !key.get();
  for (const link of document.querySelectorAll(".top nav a[href^='#']")) {
    link.ariaCurrent = (link.hash === "#/new") === (path[0] === "new") ? "page" : null;
  }
  return content.load(async () => {
    if (path[0] === "jobs" && path[1]) return jobFrame(path[1], path[2] ?? "", context);
    if (!Object.hasOwn(PAGES, path[0])) throw new Error("There is no such page.");
    return (await import(`./views/${PAGES[path[0]]}.js`)).default(context);
  });
}

function applyTheme() {
  document.documentElement.style.colorScheme = localStorage.getItem("kgalign.theme") ?? "";
  dispatchEvent(new Event("themechange"));
}

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
prefersDark.addEventListener("change", applyTheme);
document.querySelector("#theme").addEventListener("click", () => {
  const system = prefersDark.matches ? "dark" : "light";
  if (localStorage.getItem("kgalign.theme")) localStorage.removeItem("kgalign.theme");
  else localStorage.setItem("kgalign.theme", system === "dark" ? "light" : "dark");
  applyTheme();
});
document.querySelector("#forget").addEventListener("click", () => {
  key.forget();
  location.reload();
});

// A file dropped beside a drop zone would otherwise replace the page.
for (const name of ["dragover", "drop"]) addEventListener(name, (event) => event.preventDefault());
addEventListener("refresh", show);
addEventListener("hashchange", () => {
  scrollTo(0, 0);
  main.focus({ preventScroll: true });
  show();
});
main.replaceChildren(content);
applyTheme();
show();
