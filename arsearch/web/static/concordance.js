// Every occurrence of the query's words, each in its context.

import { apiAddress, ask, MAX_OFFSET } from "./api.js";
import { direction, element, isolated } from "./dom.js";
import { activeFilters } from "./filters.js";
import { fieldName, labels } from "./labels.js";
import { notice, pager, tabs } from "./parts.js";
import { emptiness, remarks } from "./remarks.js";
import { documentAddress, isBrowsing, pageOf } from "./state.js";

const LINES = 50;
const CONTEXT = 45; // Characters, which fit on one line.
const LAST_PAGE = MAX_OFFSET / LINES + 1;

export async function concordanceView(state, info, signal) {
  const text = labels();
  const top = [tabs("concordance", info), activeFilters(state)];
  if (isBrowsing(state)) return { title: text.concordance, nodes: [...top, notice(text.needsWords)] };
  const page = pageOf(state, LAST_PAGE);
  const offset = (page - 1) * LINES;
  const search = { q: state.q, filter: state.filter, match: "all" };
  const { lines, has_more: hasMore } = await ask("concordance", { ...search, k: LINES, offset, context: CONTEXT }, signal);
  if (!lines.length) {
    const answer = await ask("search", { ...search, k: 0, strict: true, explain: true }, signal);
    const why = answer.total ? notice(text.noLines) : emptiness(answer, state);
    return { title: state.q, status: text.noLines, nodes: [...top, remarks(answer), why] };
  }
  const status = text.lines(offset + 1, offset + lines.length);
  const download = element("a", { href: apiAddress("concordance.csv", search), download: "" }, text.download);
  const table = element("table", { class: "concordance", dir: direction(lines.map((line) => line.match).join()) },
    element("thead", { class: "unseen" }, element("tr", {}, text.columns.map((name) => element("th", { scope: "col" }, name)))),
    element("tbody", {}, lines.map(row)),
  );
  const count = element("div", { class: "count" }, element("h2", {}, status), download);
  return { title: state.q, status, nodes: [...top, count, table, pager(page, Math.min(page + hasMore, LAST_PAGE))] };
}

function row(line) {
  const href = documentAddress(line.id, line.field === "text" ? String(line.start) : "");
  const page = line.page != null && [` · ${fieldName("page")} `, isolated(line.page)];
  return element("tr", {},
    element("td", { class: "source" }, element("a", { href }, isolated(line.title.trim() || line.id), page)),
    element("td", { class: "before" }, line.before),
    element("td", { class: "match" }, element("mark", {}, line.match)),
    element("td", { class: "after" }, line.after),
  );
}
