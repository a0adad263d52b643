// Draws the view that the address names, and turns links, the form and the history into new addresses.

import { attachCompletion } from "./completion.js";
import { direction } from "./dom.js";
import { labels } from "./labels.js";
import { address, ApiError, ask, currentState, searchAddress } from "./state.js";
import { documentView, notice, resultsView, welcomeView } from "./views.js";

const byId = (id) => document.getElementById(id);
const input = byId("query");
const view = byId("view");
const closeCompletions = attachCompletion(input, byId("completions"));
let drawing;

function alignInput() {
  input.dir = direction(input.value) ?? labels().dir;
}

function drawFrame(state) {
  const text = labels();
  Object.assign(document.documentElement, { lang: text.lang, dir: text.dir });
  Object.assign(input, { value: state.q, placeholder: text.prompt, ariaLabel: text.prompt });
  const other = { textContent: text.other.name, lang: text.other.lang, href: address({ lang: text.other.lang }) };
  Object.assign(byId("language"), other);
  byId("home").href = searchAddress("");
  byId("submit").textContent = text.search;
  byId("api").textContent = text.api;
  byId("completions").ariaLabel = text.completions;
  alignInput();
  closeCompletions();
}

async function viewOf(state, signal) {
  try {
    const info = await ask("info", {}, signal);
    byId("size").textContent = labels().documents(info.documents);
    if (state.doc) return await documentView(state, signal);
    return state.q.trim() ? await resultsView(state, info, signal) : welcomeView();
  } catch (error) {
    const text = labels();
    const [status, detail] =
      error instanceof ApiError ? (error.status === 404 ? [text.missing] : [text.failed, error.message]) : [text.unreachable];
    return { status, nodes: [notice(status, detail)] };
  }
}

async function draw() {
  drawing?.abort();
  const { signal } = (drawing = new AbortController());
  const state = currentState();
  const isHome = !state.q.trim() && !state.doc;
  drawFrame(state);
  if (isHome) input.focus();
  view.ariaBusy = "true";
  const { title, status, nodes } = await viewOf(state, signal);
  if (signal.aborted) return;
  const hadFocus = view.contains(document.activeElement);
  document.body.classList.toggle("home", isHome);
  document.title = title ? `${title} – arsearch` : "arsearch";
  byId("status").textContent = status ?? title ?? "";
  view.replaceChildren(...nodes.filter(Boolean));
  view.ariaBusy = "false";
  if (hadFocus) view.focus({ preventScroll: true });
  scrollTo(0, history.state?.scroll ?? 0);
}

function go(url) {
  const isSame = new URL(url, location).href === location.href;
  history.replaceState({ scroll: isSame ? 0 : scrollY }, "");
  if (!isSame) history.pushState(null, "", url);
  draw();
}

input.addEventListener("input", alignInput);
input.form.addEventListener("submit", (event) => {
  event.preventDefault();
  if (matchMedia("(pointer: coarse)").matches) input.blur(); // Puts a phone's keyboard away.
  go(searchAddress(input.value.trim()));
});
document.addEventListener("click", (event) => {
  const link = event.target.closest("a");
  if (link?.pathname !== location.pathname || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  go(link.href);
});
document.addEventListener("keydown", (event) => {
  if (event.target === input || event.ctrlKey || event.metaKey || event.altKey) return;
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
history.scrollRestoration = "manual";
addEventListener("popstate", draw);
draw();
