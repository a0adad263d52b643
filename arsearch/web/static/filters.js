// Facets and ranges. A filter is written as the API takes it: `field:=value` or `field:low..high`.

import { element, isolated } from "./dom.js";
import { fieldName, labels } from "./labels.js";
import { panel } from "./parts.js";
import { go, resultsAddress } from "./state.js";

export const FACET_VALUES = 30;
const FIRST_VALUES = 6;
const isWide = matchMedia("(min-width: 46.01rem)");

// A name can have a colon of its own, as dc:creator does.
export const fieldOf = (filter) => filter.match(/^.*?(?=:[=.*<>\p{Nd}-]|:[^:]*$|$)/su)[0];
const valueOf = (filter) => filter.slice(fieldOf(filter).length + 1);
export const otherFilters = (state, field) => state.filter.filter((filter) => fieldOf(filter) !== field);

/** The filters in force, each a link that removes it. */
export function activeFilters(state) {
  const items = state.filter.map((filter) => {
    const href = resultsAddress({ filter: state.filter.filter((other) => other !== filter) });
    const value = isolated(valueOf(filter).replace(/^=/, ""));
    return element("li", {}, element("a", { href, title: labels().remove }, isolated(fieldName(fieldOf(filter))), ": ", value, " ×"));
  });
  return items.length && element("ul", { class: "chips active" }, items);
}

export function narrowing(state, info, facets) {
  const counted = Object.entries(facets).filter(([, counts]) => counts.length);
  const panels = [...info.ranges.map((field) => range(state, field)), ...counted.map(([field, counts]) => facet(state, field, counts))];
  return panels.length && element("details", { class: "narrowing", open: isWide.matches }, element("summary", {}, labels().narrow), panels);
}

/** A value takes the place of its field's other filters, so that its count is what a click finds. */
function facet(state, field, counts) {
  const isFiltered = state.filter.some((filter) => fieldOf(filter) === field);
  const items = counts.map(({ value, count }) => {
    const filter = `${field}:=${value}`;
    const isChosen = state.filter.includes(filter);
    const href = resultsAddress({ filter: [...otherFilters(state, field), ...(isChosen ? [] : [filter])] });
    const size = (isChosen || !isFiltered) && element("span", {}, labels().number(count));
    return element("li", {}, element("a", { href, "aria-current": isChosen && "true" }, isolated(value), size));
  });
  const more = element("details", {}, element("summary", {}, labels().more), element("ul", { class: "facet" }, items.slice(FIRST_VALUES)));
  return panel(fieldName(field), element("ul", { class: "facet" }, items.slice(0, FIRST_VALUES)), items[FIRST_VALUES] && more);
}

function range(state, field) {
  const text = labels();
  const limits = valueOf(state.filter.find((filter) => fieldOf(filter) === field && filter.includes("..")) ?? "").split("..");
  const inputs = [text.from, text.to].map((label, place) =>
    element("input", { value: limits[place], placeholder: label, "aria-label": `${fieldName(field)}: ${label}`, size: 4 }),
  );
  function submit(event) {
    event.preventDefault();
    const [low, high] = inputs.map((input) => input.value.trim());
    go(resultsAddress({ filter: [...otherFilters(state, field), ...(low || high ? [`${field}:${low}..${high}`] : [])] }));
  }
  return panel(fieldName(field), element("form", { class: "range", submit }, inputs, element("button", {}, text.apply)));
}
