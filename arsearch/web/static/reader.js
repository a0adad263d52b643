// A document's text. Only one part of a long text is drawn, so that a whole book opens as fast as a page.
// The reader's place, `at`, is an offset in code points. It chooses the part, and the first match from there on.

import { element, highlighted, isolated, merged, written } from "./dom.js";
import { fieldName, labels } from "./labels.js";
import { address, documentAddress, go } from "./state.js";

const PART_CHARACTERS = 30_000;
const MAX_OVERRUN = 5000; // How far a part goes on to finish its paragraph.

/** Work out, once for a document, its matches and where its parts start. */
export function layOut(found) {
  const points = Array.from(found.text);
  const matches = merged(points, found.highlights);
  const starts = [0];
  while (starts.at(-1) + PART_CHARACTERS + MAX_OVERRUN < points.length) {
    const least = starts.at(-1) + PART_CHARACTERS;
    const ahead = points.slice(least, least + MAX_OVERRUN);
    const cut = least + 1 + (ahead.includes("\n") ? ahead.indexOf("\n") : ahead.indexOf(" "));
    starts.push(matches.find(([start, end]) => start < cut && cut < end)?.[1] ?? cut);
  }
  return { points, matches, starts, pieces: found.pieces };
}

/** Return the bar of matches, the part that holds `at`, and the element to scroll to. */
export function reader({ points, matches, starts, pieces }, at, opensAtMatch) {
  const part = Math.max(starts.findLastIndex((start) => start <= at), 0);
  const [first, stop] = [starts[part], starts[part + 1] ?? points.length];
  const own = matches.filter(([start]) => first <= start && start < stop);
  const pages = pieces.filter((piece, place) => piece.page != null && piece.page !== pieces[place - 1]?.page);
  const pageAt = new Map(pages.map((piece) => [piece.start, piece]));

  const paragraphs = [];
  let start = first;
  let target = null;
  for (const line of points.slice(first, stop).join("").split("\n")) {
    const end = start + Array.from(line).length;
    const inLine = own.filter(([low, high]) => low < end && high > start).map(([low, high]) => [Math.max(low - start, 0), high - start]);
    if (pageAt.has(start)) paragraphs.push(pageMark(pageAt.get(start)));
    if (line.trim()) {
      const paragraph = written("p", {}, line, highlighted(line, inLine));
      if (at > first && end >= at) target ??= paragraph;
      if (opensAtMatch && start <= at && at < end) {
        target = paragraph.querySelectorAll("mark")[inLine.findIndex(([, high]) => high > at - start)];
        target?.setAttribute("aria-current", "true");
      }
      paragraphs.push(paragraph);
    }
    start = end + 1;
  }
  const nodes = [partLinks(starts, part), element("div", { class: "text" }, paragraphs), partLinks(starts, part)];
  return { bar: matches.length && matchBar(matches, at, opensAtMatch), nodes, target };
}

function matchBar(matches, at, isAtMatch) {
  const text = labels();
  const before = matches.findLastIndex(([, end]) => end <= at);
  const step = (id, place, label) => {
    const click = () => go(address({ at: String(matches.at(place % matches.length)[0]) }), { replaces: true });
    return element("button", { id, type: "button", "aria-label": text[id], click }, label);
  };
  return element("div", { class: "matches" },
    step("previousMatch", before, text.previous),
    element("span", {}, isAtMatch ? text.match(before + 2, matches.length) : text.matches(matches.length)),
    step("nextMatch", before + 1 + isAtMatch, text.next),
  );
}

function partLinks(starts, part) {
  const text = labels();
  const link = (to, rel, label) => to in starts && element("a", { href: address({ at: String(starts[to]) }), rel }, label);
  return starts.length > 1 && element("nav", { class: "steps parts" },
    link(part - 1, "prev", text.previous),
    element("span", {}, text.part(part + 1, starts.length)),
    link(part + 1, "next", text.next),
  );
}

function pageMark({ id, page }) {
  return element("a", { class: "page-mark", href: documentAddress(id) }, `${fieldName("page")} `, isolated(page));
}
