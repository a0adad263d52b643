// One query by single terms and by noun phrases, side by side.

import { ask } from "./api.js";
import { element, isolated } from "./dom.js";
import { activeFilters } from "./filters.js";
import { hitItem } from "./hits.js";
import { labels } from "./labels.js";
import { LAST_PAGE, lastPage, notice, PAGE_SIZE, pager, tabs } from "./parts.js";
import { remarks } from "./remarks.js";
import { isBrowsing, pageOf } from "./state.js";

const UNITS = ["term", "phrase"];
const MAX_LOOKUPS = 8;

export async function compareView(state, info, signal) {
  const text = labels();
  if (isBrowsing(state)) return { title: text.compare, nodes: [tabs("compare", info), notice(text.needsWords)] };
  const page = pageOf(state, LAST_PAGE);
  const parameters = { q: state.q, filter: state.filter, k: PAGE_SIZE, offset: (page - 1) * PAGE_SIZE, explain: true };
  const answers = await Promise.all(UNITS.map((unit) => ask("search", { ...parameters, unit }, signal)));
  const ranks = answers.map((answer) => new Map(answer.hits.map((hit) => [hit.id, hit.rank])));
  const shared = answers[0].hits.filter((hit) => ranks[1].has(hit.id)).length;
  const nodes = [
    tabs("compare", info),
    remarks(answers[0]),
    activeFilters(state),
    element("p", { class: "hint" }, text.compareHint, " ", element("strong", {}, text.shared(shared))),
    element("div", { class: "compared" }, UNITS.map((unit, place) => side(unit, answers[place], ranks[1 - place], state, info))),
    pager(page, lastPage(Math.max(...answers.map((answer) => answer.total)))),
  ];
  return { title: state.q, status: text.shared(shared), nodes };
}

function side(unit, answer, otherRanks, state, info) {
  const text = labels();
  const items = answer.hits.map((hit) => {
    const other = otherRanks.get(hit.id);
    const badge = element("p", { class: other ? "badge shared" : "badge" }, other ? text.alsoAt(other) : text.onlyHere);
    const item = hitItem({ ...hit, keyphrases: [] }, state, info, badge);
    item.querySelector("h3").prepend(element("span", { class: "rank" }, String(hit.rank)));
    return item;
  });
  const why = answer.total ? text.noMore : answer.lookups.length ? text.noneIndexed : text.noLookups[unit];
  return element("section", {},
    element("h2", {}, text[unit], " ", element("span", { class: "total" }, text.results(answer.total))),
    lookups(answer.lookups),
    items.length ? element("ol", { class: "hits" }, items) : element("p", { class: "why" }, why),
  );
}

function lookups(all) {
  const commonest = all.toSorted((one, other) => other.df - one.df).slice(0, MAX_LOOKUPS);
  const items = commonest.map(({ key, df }) => element("li", {}, isolated(key), " ", isolated(`(${labels().number(df)})`)));
  const rest = all.length > MAX_LOOKUPS && element("li", {}, isolated(`+${labels().number(all.length - MAX_LOOKUPS)}`));
  return element("div", { class: "lookups" }, items.length && [labels().lookedUp, element("ul", {}, items, rest)]);
}
