// The results: the documents that have all the words, with their facets, and then the related ones.

import { ask } from "./api.js";
import { element, joined } from "./dom.js";
import { activeFilters, FACET_VALUES, fieldOf, narrowing } from "./filters.js";
import { hitItem } from "./hits.js";
import { fieldName, labels } from "./labels.js";
import { LAST_PAGE, lastPage, notice, PAGE_SIZE, pager, tabs } from "./parts.js";
import { emptiness, remarks } from "./remarks.js";
import { go, isBrowsing, pageOf, resultsAddress } from "./state.js";

export async function resultsView(state, info, signal) {
  const text = labels();
  const page = pageOf(state, LAST_PAGE);
  const isInBook = state.filter.some((filter) => ["parent", "source_parent"].includes(fieldOf(filter)));
  const canExpand = !state.sort && !isBrowsing(state);
  const expands = canExpand && state.expand === "1";
  const answer = await ask("search", {
    q: state.q.trim() || "*",
    k: PAGE_SIZE,
    offset: (page - 1) * PAGE_SIZE,
    filter: state.filter,
    sort: state.sort,
    group: !isInBook && info.group,
    facet: info.facets,
    facet_size: FACET_VALUES,
    strict: state.strict === "1",
    expand: expands,
    rerank: expands && info.can_rerank,
    match: "all",
    related: true,
    explain: true,
  }, signal);

  const { total, matches, related } = answer;
  const hitList = (hits) => element("ol", { class: "hits" }, hits.map((hit) => hitItem(hit, state, info)));
  const count = joined([element("span", { class: "total" }, text.results(total)), matches > total && text.places(matches)], " · ");
  const found = element("div", { class: "found" },
    total ? element("div", { class: "count" }, element("h2", {}, count), sorting(state, info)) : emptiness(answer, state),
    answer.hits.length ? hitList(answer.hits) : total && !related?.hits.length && notice(text.noMore),
    related?.hits.length && element("section", { class: "related" },
      element("h2", {}, text.related), element("p", {}, text.relatedHint), hitList(related.hits),
    ),
    pager(page, lastPage(total + (related?.total ?? 0))),
  );
  const nodes = [
    tabs("all", info, canExpand && expandSwitch(state)),
    remarks(answer),
    activeFilters(state),
    element("div", { class: "results" }, (total || state.filter.length) && narrowing(state, info, answer.facets), found),
  ];
  return { title: isBrowsing(state) ? text.browse : state.q, status: text.results(total), nodes };
}

function expandSwitch(state) {
  const isOn = state.expand === "1";
  const link = { href: resultsAddress({ expand: isOn ? "" : "1" }), title: labels().expandHint };
  return element("a", { ...link, id: "expand", role: "switch", "aria-checked": String(isOn) }, labels().expand);
}

function sorting(state, info) {
  const text = labels();
  const option = (value, label) => element("option", { value, selected: value === state.sort }, label);
  const options = info.sorts.map((field) => [
    option(field, text.ascending(fieldName(field))),
    option(`-${field}`, text.descending(fieldName(field))),
  ]);
  const change = (event) => go(resultsAddress({ sort: event.target.value }));
  return options.length && element("select", { id: "sort", "aria-label": text.sort, change }, option("", text.relevance), options);
}
