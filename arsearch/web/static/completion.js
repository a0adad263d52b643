// The list of completions under the search box: an ARIA combobox, in which the focus stays in the box.

import { ask } from "./api.js";
import { element, written } from "./dom.js";

const PAUSE_MILLISECONDS = 90;

/** Attach the list to the box, and return a function that closes it. */
export function attachCompletion(input, list) {
  let active = -1;
  let typed = "";
  let timer, request;

  function activate(place) {
    active = place;
    [...list.children].forEach((option, own) => option.setAttribute("aria-selected", own === place));
    if (place < 0) input.removeAttribute("aria-activedescendant");
    else input.setAttribute("aria-activedescendant", list.children[place].id);
  }

  function option(text, place) {
    // A weight that changes inside a word would break its joined letters, so only the colour does.
    const known = text.startsWith(typed) ? typed : "";
    const parts = [element("span", {}, known), text.slice(known.length)];
    const click = () => {
      input.value = text;
      input.form.requestSubmit();
    };
    return written("li", { id: `completion-${place}`, role: "option", click }, text, parts);
  }

  function show(completions) {
    list.replaceChildren(...completions.map(option));
    list.hidden = !completions.length;
    input.setAttribute("aria-expanded", !list.hidden);
    activate(-1);
  }

  function cancel() {
    clearTimeout(timer);
    request?.abort();
  }

  function close() {
    cancel();
    show([]);
  }

  input.addEventListener("input", () => {
    cancel();
    typed = input.value;
    const { signal } = (request = new AbortController());
    // A failure here is not worth a message: the search itself will report it.
    const load = () => ask("complete", { q: typed }, signal).then((answer) => show(answer.completions), () => {});
    timer = setTimeout(load, PAUSE_MILLISECONDS);
  });
  input.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (list.hidden || event.isComposing || !(step || event.key === "Escape")) return;
    event.preventDefault();
    if (step) {
      cancel();
      const stops = list.children.length + 1; // One is the text as it was typed.
      activate(((active + 1 + step + stops) % stops) - 1);
    } else close();
    input.value = list.children[active]?.textContent ?? typed;
  });
  input.addEventListener("blur", close);
  list.addEventListener("mousedown", (event) => event.preventDefault());
  return close;
}
