// The small pieces that several views share.

import { MAX_OFFSET } from "./api.js";
import { element, written } from "./dom.js";
import { labels } from "./labels.js";
import { address, resultsAddress } from "./state.js";

export const PAGE_SIZE = 10;
export const LAST_PAGE = MAX_OFFSET / PAGE_SIZE + 1;
const PAGE_LINKS = 5;

export const panel = (heading, ...content) => element("section", { class: "panel" }, element("h2", {}, heading), content);
export const notice = (heading, ...content) => element("div", { class: "notice" }, element("h2", {}, heading), content);

/** Say why a request failed. The server's own words are in English, so they are folded away. */
export function failure(error, retry) {
  const text = labels();
  const detail = element("details", {}, element("summary", {}, text.technical), element("p", { lang: "en", dir: "ltr" }, error.message));
  const canPass = ![400, 404, 422].includes(error.status);
  return notice(text.failures[error.status] ?? text.failures.other,
    error.message && detail,
    canPass && element("button", { type: "button", click: retry }, text.retry),
  );
}

export function chips(phrases, addressOf, title) {
  const links = phrases.map((phrase) => element("li", {}, written("a", { href: addressOf(phrase), title }, phrase)));
  return element("ul", { class: "chips" }, links);
}

export const canCompare = (info) => info.units.includes("term") && info.units.includes("phrase");

export function tabs(current, info, ...controls) {
  const tab = (view) =>
    element("a", { id: `tab-${view}`, href: resultsAddress({ view }), "aria-current": view === current && "page" }, labels()[view]);
  return element("nav", { class: "toolbar" }, tab("all"), tab("concordance"), canCompare(info) && tab("compare"), controls);
}

export function pager(page, last) {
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

export const lastPage = (total) => Math.min(Math.ceil(total / PAGE_SIZE), LAST_PAGE);
