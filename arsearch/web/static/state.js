// The page's whole state is its address, so every view can be bookmarked, shared and gone back to.

const DEFAULTS = { q: "", filter: [], sort: "", view: "all", expand: "", strict: "", page: "1", doc: "", at: "", lang: "" };

export function currentState() {
  const parameters = new URLSearchParams(location.search);
  const read = (name, usual) => (Array.isArray(usual) ? parameters.getAll(name) : (parameters.get(name) ?? usual));
  return Object.fromEntries(Object.entries(DEFAULTS).map(([name, usual]) => [name, read(name, usual)]));
}

/** A list repeats its name, and what is empty or false is left out. */
export function queryString(parameters) {
  const pairs = Object.entries(parameters).flatMap(([name, values]) => [values].flat().map((value) => [name, value]));
  return new URLSearchParams(pairs.filter(([, value]) => value || value === 0)).toString();
}

/** The address of the current state with some changes. */
export function address(changes) {
  const state = Object.entries({ ...currentState(), ...changes });
  const query = queryString(Object.fromEntries(state.filter(([name, value]) => String(value) !== DEFAULTS[name])));
  return location.pathname + (query && `?${query}`);
}

/** The first page of results, after some changes. With no query, that is all the documents. */
export const resultsAddress = (changes) => address({ q: currentState().q || "*", page: 1, doc: "", at: "", ...changes });
export const searchAddress = (q) => resultsAddress({ q: q || "*", strict: "" });
export const documentAddress = (doc, at = "") => address({ doc, at });
export const homeAddress = () => address({ ...DEFAULTS, lang: currentState().lang });

export const isBrowsing = (state) => ["", "*"].includes(state.q.trim());
export const pageOf = (state, last) => Math.min(Math.max(parseInt(state.page, 10) || 1, 1), last);

/** Go to an address, as a link would. `replaces` leaves no step in the history. */
export function go(url, { replaces = false } = {}) {
  dispatchEvent(new CustomEvent("go", { detail: { url, replaces } }));
}

/** Keep a value in one of the browser's stores, which its settings may forbid. */
export function remember(store, name, value) {
  try {
    window[store].setItem(`arsearch.${name}`, JSON.stringify(value));
  } catch {}
}

export function recall(store, name) {
  try {
    return JSON.parse(window[store].getItem(`arsearch.${name}`));
  } catch {
    return null;
  }
}
