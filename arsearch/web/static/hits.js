// How a hit is shown: its name, where it stands, its main fields, its snippet and its keyphrases.

import { direction, element, highlighted, isolated, joined, written } from "./dom.js";
import { fieldName, labels } from "./labels.js";
import { chips } from "./parts.js";
import { documentAddress, isBrowsing, resultsAddress } from "./state.js";

const KEYPHRASES_PER_HIT = 4;
const PLACE_FIELDS = ["volume", "chapter", "page", "passage"];
const QUOTE = /["«»“”„‟]/g;

export const nameOf = (hit) => (hit.title.trim() ? hit.title : (hit.book ?? hit.id));
export const heading = (hit) => (hit.title.trim() ? highlighted(hit.title, hit.title_highlights) : isolated(nameOf(hit)));

export function hitItem(hit, state, info, ...extras) {
  const link = element("a", { href: documentAddress(hit.id) }, heading(hit));
  const snippet = [hit.is_cut_before && "… ", highlighted(hit.snippet, hit.highlights), hit.is_cut_after && " …"];
  const isInFields = hit.other_matches.some((match) => match.text === hit.snippet);
  const offered = hit.keyphrases.filter((phrase) => !state.q.includes(phrase)).slice(0, KEYPHRASES_PER_HIT);
  return written("li", {}, hit.title + hit.snippet, [
    element("h3", {}, link),
    facts(hit, info),
    hit.snippet && !isInFields && written("p", { class: "snippet" }, hit.snippet, snippet),
    hit.group_size > 1 && hit.book && element("a", { class: "in-book", href: inBook(hit, state) }, labels().inBook(hit.group_size)),
    offered.length && chips(offered, (phrase) => narrowedAddress(state, phrase), labels().refine),
    extras,
  ]);
}

/** One line that tells a hit from others of its name: the file, the page, and the fields that are main or that match. */
export function facts(hit, info) {
  const isFile = /\.[a-z]\w{1,4}$/i.test(hit.book ?? hit.id);
  const file = isFile && hit.title.trim() && isolated(hit.book ?? hit.id);
  const fields = new Set([...(hit.book ? PLACE_FIELDS : []), ...info.shown, ...hit.other_matches.map((match) => match.field)]);
  const values = [...fields].map((field) => {
    const value = fieldValue(hit, field);
    return value.length && element("bdi", { dir: direction(fieldName(field)) }, element("span", { class: "name" }, fieldName(field)), " ", value);
  });
  const parts = joined([file, ...values], " · ");
  return parts.length && element("p", { class: "facts" }, parts);
}

/** A field's values, with the query's words marked in them. A dot in its name marks nesting. */
export function fieldValue(hit, field) {
  const nested = () => field.split(".").reduce((values, key) => values.flatMap((value) => value?.[key] ?? []), [hit.metadata]);
  const values = (Object.hasOwn(hit.metadata, field) ? [hit.metadata[field]].flat() : nested()).filter((value) => (value ?? "") !== "");
  const matches = hit.other_matches.filter((match) => match.field === field);
  const marked = (value) => {
    const highlights = matches.flatMap((match) => shifted(match, value)).sort(([one], [other]) => one - other);
    return highlights.length ? isolated(value, highlighted(value, highlights)) : isolated(value);
  };
  return joined(values.map(marked), labels().comma);
}

/** Move an excerpt's highlights to where it stands in a value. */
function shifted({ text, highlights }, value) {
  const at = typeof value === "string" ? value.indexOf(text) : -1;
  const shift = at > 0 ? Array.from(value.slice(0, at)).length : 0;
  return at < 0 ? [] : highlights.map(([start, end]) => [start + shift, end + shift]);
}

function inBook(hit, state) {
  const field = String(hit.metadata.parent) === hit.book ? "parent" : "source_parent";
  return resultsAddress({ filter: [...state.filter, `${field}:=${hit.book}`] });
}

/** Add a phrase to the query. An open quotation mark, parenthesis or operator would take the phrase for its own. */
export function narrowedAddress(state, phrase) {
  let query = isBrowsing(state) ? "" : state.q;
  const quotes = [...query.matchAll(QUOTE)];
  if (quotes.length % 2) query = `${query.slice(0, quotes.at(-1).index)} ${query.slice(quotes.at(-1).index + 1)}`;
  query = query.replace(/(\s+(AND|OR|NOT))*\s*$/, "");
  let depth = 0;
  for (const [mark] of query.matchAll(/["«»“”„‟].*?["«»“”„‟]|[()]/g)) depth = Math.max(depth + (mark === "(") - (mark === ")"), 0);
  return resultsAddress({ q: `${query}${")".repeat(depth)} "${phrase}"`.trim() });
}
