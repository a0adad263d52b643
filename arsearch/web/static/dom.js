// Every node is made here, from text: nothing that a document or a query holds is ever parsed as HTML.

/** Make an element. Attributes that are null or false, and children that are empty, are left out. */
export function element(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value != null && value !== false) node.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child) node.append(child);
  return node;
}

/** The direction of most of the letters. dir="auto" goes by the first, and Arabic often opens with a Latin name. */
export function direction(text) {
  const sample = text.slice(0, 1000);
  const letters = sample.match(/\p{L}/gu)?.length ?? 0;
  const rightToLeft = sample.match(/[\p{Script=Arabic}\p{Script=Hebrew}]/gu)?.length ?? 0;
  return letters ? (4 * rightToLeft >= letters ? "rtl" : "ltr") : null;
}

/** An element that holds text from the index or the user, in that text's own direction. */
export function written(tag, attributes, text, children = text) {
  const dir = direction(text);
  return element(tag, { dir, lang: dir === "rtl" && "ar", ...attributes }, children);
}

/** A short value within a line. A path, an id or a number reads from the left, whatever letters it has. */
export function isolated(value, children) {
  const text = typeof value === "object" ? JSON.stringify(value) : String(value);
  if (!/\/|#|\.[a-z]\w{1,4}$/i.test(text) || /\s\/|\/\s/.test(text) || children) {
    return element("bdi", { dir: direction(text) ?? "ltr" }, children ?? text);
  }
  // Two Arabic folders side by side would otherwise change places.
  return element("bdi", { dir: "ltr" }, text.split(/([/#]|\.(?=\w+(?:#|$)))/).map((part) => element("bdi", {}, part)));
}

/** Put a separator between the items that are not empty. */
export const joined = (items, separator) => items.filter(Boolean).flatMap((item, place) => (place ? [separator, item] : [item]));

/** Text and <mark> nodes. The offsets count code points, whereas a string's indices count UTF-16 units. */
export function highlighted(text, highlights) {
  const points = Array.from(text);
  const nodes = [];
  let done = 0;
  for (const [start, end] of merged(points, highlights)) {
    const gap = points.slice(done, start).join("");
    const word = points.slice(start, end).join("");
    nodes.push(gap, element("mark", {}, word));
    done = end;
  }
  return [...nodes, points.slice(done).join("")];
}

/** Words with only a space between them count as one match. */
export function merged(points, highlights) {
  const matches = [];
  for (const [start, end] of highlights) {
    if (matches.at(-1)?.[1] === start - 1 && points[start - 1] === " ") matches.at(-1)[1] = end;
    else matches.push([start, end]);
  }
  return matches;
}
