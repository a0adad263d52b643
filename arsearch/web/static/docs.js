// Draws the OpenAPI description, with a form that tries each operation.

import { element, joined } from "./dom.js";
import english from "./labels-en.js";
import { queryString } from "./state.js";

const MAX_SHOWN = 100_000;

const row = (...cells) => element("tr", {}, cells.map((cell) => element("td", {}, cell)));
const code = (text) => element("code", {}, text);
const section = (name, rows, about) =>
  element("section", { id: name }, element("h2", {}, name), about && element("p", {}, about), element("table", {}, rows));
/** Keep a number's digits as they came, since a long integer would be rounded. */
const exactly = (name, value, context) => (typeof value === "number" && context ? JSON.rawJSON(context.source) : value);

function typeOf(schema) {
  if (schema.$ref) {
    const name = schema.$ref.split("/").at(-1);
    return element("a", { href: `#${name}` }, name);
  }
  if (schema.anyOf) return joined(schema.anyOf.map(typeOf), " or ");
  if (schema.enum) return schema.enum.join(" or ");
  if (schema.prefixItems) return `[${schema.prefixItems.map((own) => own.type).join(", ")}]`;
  if (schema.items) return ["array of ", typeOf(schema.items), "maxItems" in schema && `, at most ${schema.maxItems}`];
  if ("maximum" in schema) return `${schema.type}, ${schema.minimum} to ${schema.maximum}`;
  return (schema.type ?? "any") + ("maxLength" in schema ? `, at most ${schema.maxLength} characters` : "");
}

/** A parameter that can be repeated takes a line for each value. */
function parameter({ name, required, schema, description: about }) {
  const own = schema.anyOf?.[0] ?? schema;
  const attributes = { name, required, dir: "auto", placeholder: String(schema.default ?? ""), "aria-label": name };
  const input = own.items ? element("textarea", { ...attributes, placeholder: "one a line" }) : element("input", attributes);
  return row([code(name), required && element("strong", {}, " required")], typeOf(own), about, input);
}

async function attempt(url, signal) {
  try {
    const response = await fetch(url, { signal });
    let body = await response.text();
    if (response.headers.get("Content-Type") === "application/json") body = JSON.stringify(JSON.parse(body, exactly), null, 2);
    return `${response.status}\n\n${body.slice(0, MAX_SHOWN)}${body.length > MAX_SHOWN ? "\n…" : ""}`;
  } catch {
    return "The server cannot be reached.";
  }
}

function operation([path, { get }]) {
  const answer = element("pre", { hidden: true, tabindex: 0 });
  let trying;
  async function submit(event) {
    event.preventDefault();
    trying?.abort();
    const { signal } = (trying = new AbortController());
    const values = [...new FormData(event.target)].map(([name, value]) => [name, value.split("\n")]);
    const url = `${path}?${queryString(Object.fromEntries(values))}`;
    Object.assign(answer, { textContent: `GET ${url}\nWaiting…`, hidden: false });
    const result = await attempt(`.${url}`, signal);
    if (!signal.aborted) answer.textContent = `GET ${url}\n${result}`;
  }
  const returned = get.responses[200].content["application/json"]?.schema;
  return element("form", { submit },
    element("h2", {}, code(`GET ${path}`)),
    element("p", {}, `${get.description} Returns `, returned ? typeOf(returned) : "CSV", "."),
    element("table", {}, (get.parameters ?? []).map(parameter)),
    element("button", {}, "Try it"),
    answer,
  );
}

function statuses(paths) {
  const all = Object.assign({}, ...Object.values(paths).map(({ get }) => get.responses));
  const rows = Object.entries(all).filter(([status]) => status >= 400).map(([status, own]) => row(code(status), own.description));
  return section("Errors", rows, ["A failure is a ", typeOf({ $ref: "Problem" }), ", with one of these statuses."]);
}

function shape([name, { properties }]) {
  return section(name, Object.entries(properties).map(([field, schema]) => row(code(field), typeOf(schema), schema.description)));
}

const main = document.querySelector("main");
try {
  const { info, paths, components } = await (await fetch("openapi.json")).json();
  main.append(
    section("Operators", english.operators.map(([example, meaning]) => row(element("code", { dir: "auto" }, example), meaning)), info.description),
    statuses(paths),
    ...Object.entries(paths).map(operation),
    ...Object.entries(components.schemas).map(shape),
  );
} catch {
  main.append(element("p", { role: "alert" }, "The server cannot be reached. ", element("a", { href: "" }, "Try again")));
}
