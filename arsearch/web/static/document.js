// One document or book: its text, its place among its neighbours, its fields and the documents like it.

import { ask } from "./api.js";
import { element, isolated, written } from "./dom.js";
import { facts, fieldValue, heading, nameOf, narrowedAddress } from "./hits.js";
import { fieldName, labels } from "./labels.js";
import { chips, failure, panel } from "./parts.js";
import { layOut, reader } from "./reader.js";
import { address, documentAddress, searchAddress } from "./state.js";

const SIMILAR_DOCUMENTS = 5;
let last = {}; // Stepping through a document asks the server nothing.

export async function documentView(state, info, signal) {
  const text = labels();
  const key = JSON.stringify([state.doc, state.q, text.lang, info.commits]);
  if (last.key !== key) {
    const found = await ask("document", { id: state.doc, q: state.q }, signal);
    last = { key, found, layout: layOut(found), similar: !found.pieces.length && similar(found.id, info) };
  }
  const { found, layout } = last;
  // Of several words, the first match may be just the commonest. The snippet was cut from a better place.
  const from = state.q.trim().includes(" ") ? found.best : 0;
  const at = state.at ? Number(state.at) || 0 : (layout.matches.find(([start]) => start >= from)?.[0] ?? 0);
  const isAtMatch = layout.matches.some(([start, end]) => start <= at && at < end);
  const { bar, nodes, target } = reader(layout, at, isAtMatch);

  const isHit = layout.matches.length || found.title_highlights.length || found.other_matches.length;
  const phraseAddress = (phrase) => (isHit ? narrowedAddress(state, phrase) : searchAddress(`"${phrase}"`));
  const shown = { ...found, book: found.place?.book };
  const article = element("article", {},
    written("h1", {}, nameOf(shown), heading(shown)),
    facts(shown, info),
    neighbours(found.place),
    nodes,
    neighbours(found.place),
  );
  const aside = element("aside", {},
    panel(text.details, details(found)),
    found.keyphrases.length && panel(text.keyphrases, chips(found.keyphrases, phraseAddress)),
    last.similar,
  );
  const back = state.q && element("a", { class: "back", href: address({ doc: "", at: "" }), "data-resumes": "" }, text.back);
  return {
    title: nameOf(shown),
    status: bar ? bar.querySelector("span").textContent : null,
    nodes: [(back || bar) && element("div", { class: "reading-bar" }, back, bar), element("div", { class: "document" }, article, aside)],
    target,
  };
}

function neighbours(place) {
  if (!place) return null;
  const text = labels();
  const link = (id, rel, label) => id && element("a", { href: documentAddress(id), rel }, label);
  return element("nav", { class: "steps neighbours", "aria-label": text.inItsBook },
    link(place.previous, "prev", text.previous),
    element("span", {}, text.match(place.position, place.pieces), " · ", link(place.book, "up", text.wholeBook)),
    link(place.next, "next", text.next),
  );
}

function details(found) {
  const fields = Object.keys(found.metadata).map((field) => [field, fieldValue(found, field)]);
  const rows = [["id", [isolated(found.id)]], ...fields].filter(([, value]) => value.length);
  return element("dl", { class: "details" }, rows.map(([field, value]) => [
    element("dt", {}, isolated(fieldName(field))),
    element("dd", {}, value),
  ]));
}

/** The panel fills itself later, so that neither its wait nor its failure hides the document. */
function similar(id, info) {
  const text = labels();
  const content = element("div", { class: "similar" });
  const item = (hit) => written("li", {}, nameOf(hit) + hit.snippet, [
    element("a", { href: documentAddress(hit.id) }, nameOf(hit)),
    facts({ ...hit, other_matches: [] }, info),
    hit.snippet && !hit.other_matches.some((match) => match.text === hit.snippet) && element("p", { class: "snippet" }, hit.snippet),
  ]);
  async function load() {
    content.replaceChildren(text.waiting);
    try {
      const { hits } = await ask("similar", { id, k: SIMILAR_DOCUMENTS });
      content.replaceChildren(hits.length ? element("ul", {}, hits.map(item)) : text.noSimilar);
    } catch (error) {
      content.replaceChildren(failure(error, load));
    }
  }
  load();
  return panel(text.similar, content);
}
