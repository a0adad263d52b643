// Draws the OpenAPI description, with a form that tries each operation.

import { element } from "./dom.js";

const description = await (await fetch("openapi.json")).json();
const row = (...cells) => element("tr", {}, cells.map((cell) => element("td", {}, cell)));
const code = (text) => element("code", {}, text);

function typeOf(schema) {
  if (schema.$ref) {
    const name = schema.$ref.split("/").at(-1);
    return element("a", { href: `#${name}` }, name);
  }
  if (schema.anyOf) return schema.anyOf.map((own) => own.type).join(" or ");
  if (schema.prefixItems) return `[${schema.prefixItems.map((own) => own.type).join(", ")}]`;
  if (schema.items) return element("span", {}, "array of ", typeOf(schema.items));
  return schema.type + ("maximum" in schema ? `, ${schema.minimum} to ${schema.maximum}` : "");
}

function operation([path, { get }]) {
  const answer = element("pre", { hidden: true, tabindex: 0 });
  const rows = (get.parameters ?? []).map(({ name, required, schema, description: about }) => {
    const input = element("input", { name, required, dir: "auto", placeholder: String(schema.default ?? ""), "aria-label": name });
    return row(code(name), typeOf(schema), about, input);
  });
  async function submit(event) {
    event.preventDefault();
    const url = `.${path}?${new URLSearchParams([...new FormData(event.target)].filter(([, value]) => value))}`;
    const response = await fetch(url);
    answer.textContent = `GET ${url.slice(1)}\n${response.status}\n\n${JSON.stringify(await response.json(), null, 2)}`;
    answer.hidden = false;
  }
  return element("form", { submit },
    element("h2", {}, code(`GET ${path}`)),
    element("p", {}, `${get.description} Returns `, typeOf(get.responses[200].content["application/json"].schema), "."),
    element("table", {}, rows),
    element("button", {}, "Try it"),
    answer,
  );
}

function shape([name, { properties }]) {
  const rows = Object.entries(properties).map(([field, schema]) => row(code(field), typeOf(schema), schema.description));
  return element("section", { id: name }, element("h2", {}, name), element("table", {}, rows));
}

document.querySelector("main").append(
  ...Object.entries(description.paths).map(operation),
  ...Object.entries(description.components.schemas).map(shape),
);
