// What a search corrected or did not understand, and why it is empty.

import { element, isolated, written } from "./dom.js";
import { otherFilters } from "./filters.js";
import { list } from "./home.js";
import { fieldName, labels } from "./labels.js";
import { notice } from "./parts.js";
import { resultsAddress, searchAddress } from "./state.js";

const quoted = (text) => element("strong", {}, isolated(text, text));
const isCorrection = (note) => note.kind === "corrected";

export function remarks(answer) {
  const text = labels();
  const notes = answer.note_details.map(({ kind, details }, place) => {
    if (!Object.hasOwn(text.notes, kind)) return element("p", { lang: "en", dir: "ltr" }, answer.notes[place]);
    const shown = Object.entries(details).map(([name, value]) => [name, Array.isArray(value) ? list(value) : quoted(value)]);
    return element("p", {}, text.notes[kind](Object.fromEntries(shown)));
  });
  if (answer.note_details.some(isCorrection)) {
    notes.push(element("p", {}, element("a", { href: resultsAddress({ strict: "1" }) }, text.asTyped)));
  } else if (answer.suggestion) {
    const link = written("a", { href: searchAddress(answer.suggestion) }, answer.suggestion);
    notes.push(element("p", { class: "suggestion" }, `${text.didYouMean} `, link));
  }
  return notes.length && element("div", { class: "remarks" }, notes);
}

export function emptiness(answer, state) {
  const text = labels();
  const items = answer.causes.map((cause) => {
    const isFilter = cause.kind === "filter";
    const href = isFilter ? resultsAddress({ filter: otherFilters(state, cause.text) }) : searchAddress(cause.query);
    const sentence = text.causes[cause.kind](quoted(isFilter ? fieldName(cause.text) : cause.text));
    return element("li", {}, sentence, " ", cause.total && element("a", { href }, text.without(cause.total)));
  });
  return notice(text.nothing, element("ul", { class: "causes" }, items));
}
