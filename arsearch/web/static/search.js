// Draws the view that the address names, and turns links, the form and the history into new addresses.

import { ask } from "./api.js";
import { compareView } from "./compare.js";
import { attachCompletion } from "./completion.js";
import { concordanceView } from "./concordance.js";
import { documentView } from "./document.js";
import { direction } from "./dom.js";
import { help, homeView } from "./home.js";
import { chooseLanguage, labels } from "./labels.js";
import { canCompare, failure } from "./parts.js";
import { arrive, forget, leave } from "./places.js";
import { resultsView } from "./results.js";
import { address, currentState, go, homeAddress, searchAddress } from "./state.js";

const byId = (id) => document.getElementById(id);
const input = byId("query");
const view = byId("view");
const closeCompletions = attachCompletion(input, byId("completions"));
const isHome = (state) => !state.q.trim() && !state.doc && !state.filter.length;
let drawing, info;

function alignInput() {
  input.dir = direction(input.value) ?? labels().dir;
}

function drawFrame(typed) {
  const text = labels();
  Object.assign(document.documentElement, { lang: text.lang, dir: text.dir });
  Object.assign(input, { value: typed, placeholder: text.prompt, ariaLabel: text.prompt });
  const other = { textContent: text.other.name, lang: text.other.lang, href: address({ lang: text.other.lang }) };
  Object.assign(byId("language"), other);
  byId("home").href = homeAddress();
  for (const node of document.querySelectorAll("[data-label]")) node.textContent = text[node.dataset.label];
  byId("completions").ariaLabel = text.completions;
  alignInput();
  closeCompletions();
}

async function viewOf(state, keepsInfo, signal) {
  if (!info || !keepsInfo) info = await ask("info", {}, signal);
  byId("size").textContent = labels().documents(info.documents);
  if (isHome(state)) return homeView(info);
  if (state.doc) return documentView(state, info, signal);
  if (state.view === "concordance") return concordanceView(state, info, signal);
  return (state.view === "compare" && canCompare(info) ? compareView : resultsView)(state, info, signal);
}

/** `resumes` returns to the reader's place, and `typed` is what the box is to hold, if not the address's query. */
async function draw({ resumes = false, keepsInfo = false, typed } = {}) {
  drawing?.abort();
  const { signal } = (drawing = new AbortController());
  const state = currentState();
  drawFrame(typed ?? (state.q === "*" ? "" : state.q));
  if (isHome(state)) input.focus();
  view.ariaBusy = "true";
  const { title, status, nodes, target, hasFailed } = await viewOf(state, keepsInfo, signal).catch((error) => {
    const message = failure(error, () => draw({ resumes: true, typed: input.value }));
    return { status: message.firstChild.textContent, nodes: [message], hasFailed: true };
  });
  if (signal.aborted) return;
  const focused = view.contains(document.activeElement) && document.activeElement;
  document.body.classList.toggle("home", isHome(state));
  byId("name").textContent = info?.name ?? "arsearch";
  document.title = [title, byId("name").textContent].filter(Boolean).join(" – ");
  byId("status").textContent = status ?? title ?? "";
  view.replaceChildren(...nodes.filter(Boolean));
  view.ariaBusy = "false";
  if (focused) ((focused.id && byId(focused.id)) || view).focus({ preventScroll: true });
  if (hasFailed) forget();
  else arrive(view, resumes, target);
}

function visit(url, { replaces = false, ...options } = {}) {
  leave();
  const isSame = new URL(url, location).href === location.href;
  history[isSame || replaces ? "replaceState" : "pushState"](null, "", url);
  draw({ keepsInfo: replaces, ...options });
}

addEventListener("go", ({ detail }) => visit(detail.url, { replaces: detail.replaces }));
addEventListener("popstate", () => {
  leave();
  draw({ resumes: true });
});
input.addEventListener("input", alignInput);
input.form.addEventListener("submit", (event) => {
  event.preventDefault();
  if (matchMedia("(pointer: coarse)").matches) input.blur(); // Puts a phone's keyboard away.
  go(searchAddress(input.value.trim()));
});
byId("open-help").addEventListener("click", () => {
  byId("help").replaceChildren(...help(info));
  byId("help").showModal();
});
document.addEventListener("click", (event) => {
  const link = event.target.closest("a");
  if (link?.pathname !== location.pathname || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  if (link.id === "language") {
    chooseLanguage(link.lang);
    visit(link.href, { replaces: true, typed: input.value });
  } else visit(link.href, { resumes: "resumes" in link.dataset });
});
document.addEventListener("keydown", (event) => {
  if (event.target.matches("input, select, dialog *") || event.ctrlKey || event.metaKey || event.altKey) return;
  // By its place too, since that key types ظ on an Arabic layout.
  if (event.key === "/" || event.code === "Slash") {
    event.preventDefault();
    input.focus();
    input.select();
  } else if (event.key === " " && event.target.role === "switch") {
    event.preventDefault();
    event.target.click();
  }
});
draw({ resumes: true });
