// The three views: the welcome, the results, and one document. Each returns its title and its nodes.

import { element, highlighted, written } from "./dom.js";
import { EXAMPLES, labels } from "./labels.js";
import { address, ask, searchAddress } from "./state.js";

const PAGE_SIZE = 10;
const LAST_PAGE = 1001; // The API's largest offset.
const PAGE_LINKS = 5;
const KEYPHRASES_PER_HIT = 4;
const SIMILAR_DOCUMENTS = 5;

export function welcomeView() {
  const text = labels();
  const operators = EXAMPLES.map((example, place) =>
    element("div", {}, element("dt", {}, written("code", {}, example)), element("dd", {}, text.operators[place])),
  );
  return { nodes: [element("h1", { class: "welcome" }, text.welcome), element("dl", { class: "operators" }, operators)] };
}

export async function resultsView(state, info, signal) {
  const text = labels();
  const page = Math.min(Math.max(parseInt(state.page, 10) || 1, 1), LAST_PAGE);
  const canCompare = info.units.includes("term") && info.units.includes("phrase");
  const isComparing = canCompare && state.view === "compare";
  const units = isComparing ? ["term", "phrase"] : ["all"];
  const expand = !isComparing && state.expand === "1";
  const parameters = { q: state.q, k: PAGE_SIZE, offset: (page - 1) * PAGE_SIZE, expand };
  const answers = await Promise.all(units.map((unit) => ask("search", { ...parameters, unit }, signal)));
  const total = Math.max(...answers.map((answer) => answer.total));

  const tab = (view, isCurrent) =>
    element("a", { href: address({ view, page: 1 }), "aria-current": isCurrent && "page" }, text[view]);
  const deeper = { href: address({ expand: expand ? "" : "1", page: 1 }), title: text.expandHint };
  const toolbar = element("nav", { class: "toolbar" },
    tab("all", !isComparing),
    canCompare && tab("compare", isComparing),
    !isComparing && element("a", { ...deeper, id: "expand", role: "switch", "aria-checked": String(expand) }, text.expand),
  );
  const columns = answers.map((answer, place) => {
    const count = element("span", { class: "total" }, text.results(answer.total));
    return element("section", {},
      element("h2", { class: "count" }, isComparing && element("strong", {}, text[units[place]]), count),
      element("ol", { class: "hits" }, answer.hits.map((hit) => hitItem(hit, state))),
    );
  });
  const hasHits = answers.some((answer) => answer.hits.length);
  const empty = total ? notice(text.noMore) : notice(text.nothing, text.advice);
  const results = hasHits ? element("div", { class: isComparing ? "compared" : "single" }, columns) : empty;
  const nodes = [toolbar, suggestion(answers[0].suggestion), results, pager(page, total)];
  return { title: state.q, status: text.results(total), nodes };
}

export async function documentView(state, signal) {
  const text = labels();
  const [found, similar] = await Promise.all([
    ask("document", { id: state.doc, q: state.q }, signal),
    ask("similar", { id: state.doc, k: SIMILAR_DOCUMENTS }, signal),
  ]);
  const panel = (heading, content) => element("section", {}, element("h2", {}, heading), content);
  const similarLinks = similar.hits.map((hit) => element("li", {}, written("a", { href: address({ doc: hit.id }) }, name(hit))));
  const details = [[text.id, found.id], ...Object.entries(found.metadata)].map(([field, value]) => [
    element("dt", {}, element("bdi", {}, field)),
    element("dd", {}, element("bdi", {}, [value].flat().map(plainly).join("، "))),
  ]);
  const article = element("article", {},
    written("h1", {}, name(found), highlighted(name(found), found.title_highlights)),
    written("div", { class: "text" }, found.text, highlighted(found.text, found.highlights)),
  );
  const aside = element("aside", {},
    found.keyphrases.length && panel(text.keyphrases, chips(found.keyphrases, (phrase) => searchAddress(`"${phrase}"`))),
    similarLinks.length && panel(text.similar, element("ul", { class: "similar" }, similarLinks)),
    panel(text.details, element("dl", { class: "details" }, details)),
  );
  const back = state.q && element("a", { class: "back", href: address({ doc: "" }) }, text.back);
  return { title: name(found), nodes: [back, element("div", { class: "document" }, article, aside)] };
}

export function notice(heading, detail) {
  return element("div", { class: "notice" }, element("h2", {}, heading), detail && written("p", {}, detail));
}

const name = (hit) => (hit.title.trim() ? hit.title : hit.id);
const plainly = (value) => (typeof value === "object" ? JSON.stringify(value) : String(value));

function hitItem(hit, state) {
  const link = element("a", { href: address({ doc: hit.id }) }, highlighted(name(hit), hit.title_highlights));
  const snippet = [hit.is_cut_before && "… ", highlighted(hit.snippet, hit.highlights), hit.is_cut_after && " …"];
  const offered = hit.keyphrases.filter((phrase) => !state.q.includes(phrase)).slice(0, KEYPHRASES_PER_HIT);
  return written("li", {}, hit.title + hit.snippet, [
    element("h3", {}, link),
    written("p", {}, hit.snippet, snippet),
    offered.length && chips(offered, (phrase) => searchAddress(narrowed(state.q, phrase)), labels().refine),
  ]);
}

/** Add a phrase to a query. A quotation mark that was left open would pair with the phrase's own. */
function narrowed(query, phrase) {
  const isOpen = (query.match(/["«»“”„‟]/g)?.length ?? 0) % 2;
  return `${isOpen ? query.replace(/["«»“”„‟](?=[^"«»“”„‟]*$)/, " ") : query} "${phrase}"`;
}

function chips(phrases, addressOf, title) {
  const links = phrases.map((phrase) => element("li", {}, written("a", { href: addressOf(phrase), title }, phrase)));
  return element("ul", { class: "chips" }, links);
}

function suggestion(query) {
  const link = query && written("a", { href: searchAddress(query) }, query);
  return link && element("p", { class: "suggestion" }, `${labels().didYouMean} `, link);
}

function pager(page, total) {
  const last = Math.min(Math.ceil(total / PAGE_SIZE), LAST_PAGE);
  if (!last || (last === 1 && page === 1)) return null;
  const link = (to, label, attributes) => element("a", { href: address({ page: to }), ...attributes }, label);
  const first = Math.max(Math.min(page - (PAGE_LINKS >> 1), last - PAGE_LINKS + 1), 1);
  const numbers = Array.from({ length: Math.min(PAGE_LINKS, last) }, (_, place) => first + place);
  return element("nav", { class: "pager", "aria-label": labels().pages },
    page > 1 && link(Math.min(page - 1, last), labels().previous, { rel: "prev" }),
    numbers.map((to) => link(to, String(to), { "aria-current": to === page && "page" })),
    page < last && link(page + 1, labels().next, { rel: "next" }),
  );
}
