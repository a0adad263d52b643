// Every node is made here, from text: nothing that a document or a query holds is ever parsed as HTML.

/** Make an element. Attributes that are null or false, and children that are empty, are left out. */
export function element(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value != null && value !== false) node.setAttribute(name, value);
  }
  for (const child of children.flat(2)) if (child) node.append(child);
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

/** Text and <mark> nodes. The offsets count code points, whereas a string's indices count UTF-16 units. */
export function highlighted(text, highlights) {
  const points = Array.from(text);
  const nodes = [];
  let done = 0;
  for (const [start, end] of highlights) {
    const gap = points.slice(done, start).join("");
    const word = points.slice(start, end).join("");
    if (gap === " " && nodes.length) nodes.at(-1).append(gap + word);
    else nodes.push(gap, element("mark", {}, word));
    done = end;
  }
  return [...nodes, points.slice(done).join("")];
}
