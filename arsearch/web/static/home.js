// The home view, which says what the collection is; and the help, which every view can open.

import { element, isolated, joined } from "./dom.js";
import { fieldName, labels } from "./labels.js";
import { chips } from "./parts.js";
import { searchAddress } from "./state.js";

const MAX_FIELDS = 30;

export function homeView(info) {
  const text = labels();
  const row = (name, content) => [element("dt", {}, name), element("dd", {}, content)];
  const names = new Set(info.fields.map((field) => fieldName(field.name)));
  const nodes = [
    element("h1", { class: "welcome" }, text.welcome),
    element("dl", { class: "about" },
      row(text.documents(info.documents), element("a", { href: searchAddress("*") }, text.browse)),
      info.examples.length && row(text.examples, chips(info.examples, searchAddress)),
      row(text.fields, list([...names])),
    ),
  ];
  return { nodes };
}

export function help(info) {
  const text = labels();
  const operators = text.operators.map(([example, meaning]) =>
    element("div", {}, element("dt", {}, element("code", { dir: "auto" }, example)), element("dd", {}, meaning)),
  );
  const fields = info?.fields.map((field) => field.name.replaceAll(" ", "_"));
  return [
    element("h2", { id: "help-title" }, text.helpTitle),
    element("form", { method: "dialog" }, element("button", {}, text.close)),
    element("dl", { class: "operators" }, operators),
    fields ? element("p", {}, `${text.fields}: `, list(fields)) : "",
  ];
}

export function list(names) {
  const shown = names.slice(0, MAX_FIELDS).map((name) => isolated(name));
  return joined([...shown, names.length > MAX_FIELDS && "…"], labels().comma);
}
