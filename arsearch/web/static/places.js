// The reader's place at each address: how far it was scrolled, and which link had the focus.

import { recall, remember } from "./state.js";

const MAX_PLACES = 200;
const places = new Map(recall("sessionStorage", "places"));
let shown = null;

/** Note the place in the view that is on the screen, before it goes. */
export function leave() {
  if (shown === null) return;
  places.delete(shown);
  places.set(shown, { top: scrollY, link: document.activeElement?.getAttribute("href") });
  remember("sessionStorage", "places", [...places].slice(-MAX_PLACES));
}

/** Take up the place at the new address, if it `resumes`; or else start at the target or the top. */
export function arrive(view, resumes, target) {
  shown = location.search;
  const place = resumes && places.get(shown);
  if (place) {
    [...view.querySelectorAll("a")].find((link) => link.getAttribute("href") === place.link)?.focus({ preventScroll: true });
    scrollTo(0, place.top);
  } else if (target) target.scrollIntoView({ block: target.matches("mark") ? "center" : "start" });
  else scrollTo(0, 0);
}

/** A message about a failure has no place worth keeping. */
export function forget() {
  shown = null;
}

history.scrollRestoration = "manual";
addEventListener("pagehide", leave);
