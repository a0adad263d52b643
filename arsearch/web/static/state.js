// The page's whole state is its address, so every view can be bookmarked, shared and gone back to.

const DEFAULTS = { q: "", page: "1", view: "all", expand: "", doc: "", lang: "ar" };

export function currentState() {
  const parameters = new URLSearchParams(location.search);
  return Object.fromEntries(Object.entries(DEFAULTS).map(([name, usual]) => [name, parameters.get(name) ?? usual]));
}

/** The address of the current state with some changes. */
export function address(changes) {
  const state = Object.entries({ ...currentState(), ...changes });
  const query = new URLSearchParams(state.filter(([name, value]) => String(value) !== DEFAULTS[name])).toString();
  return location.pathname + (query && `?${query}`);
}

export const searchAddress = (q) => address({ q, page: 1, doc: "" });

export class ApiError extends Error {
  constructor(status, detail) {
    super(detail);
    this.status = status;
  }
}

export async function ask(endpoint, parameters, signal) {
  const response = await fetch(`api/${endpoint}?${new URLSearchParams(parameters)}`, { signal });
  if (response.ok) return response.json();
  const problem = await response.json().catch(() => ({ detail: response.statusText }));
  throw new ApiError(response.status, problem.detail);
}
