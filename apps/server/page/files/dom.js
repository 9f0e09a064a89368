// The ways in which data enters the page. Each writes text, never markup.

export const byId = (id) => document.getElementById(id);

export const contentOf = (template) => document.importNode(byId(template).content, true);

export const fromTemplate = (template) => () => contentOf(template).firstElementChild;

export const htmlElement = (tag) => () => document.createElement(tag);

export const svgElement = (tag) => () =>
  document.createElementNS("http://www.w3.org/2000/svg", tag);

/** Text that is unchanged is left alone, so that a selection in it lasts. */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

export function setAttributes(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
}

export const field = (root, name) => root.querySelector(`[data-field="${name}"]`);

export function fill(root, texts) {
  for (const [name, text] of Object.entries(texts)) setText(field(root, name), text);
}

/** `tone` is "good", "busy", "bad" or "idle". */
export function setState(element, text, tone) {
  setText(element, text);
  if (element.dataset.tone !== tone) element.dataset.tone = tone;
}

/** A number picks one of the eight colours, and a name one of the greys. */
export function setInk(element, ink) {
  element.dataset.ink = typeof ink === "number" ? Math.abs(ink) % 8 : ink;
}

/** Gives `parent` one child for each item, and reuses those that it has. */
export function showList(parent, items, create, show) {
  while (parent.childElementCount > items.length) parent.lastElementChild.remove();
  while (parent.childElementCount < items.length) parent.append(create());
  const children = [...parent.children];
  for (const [index, item] of items.entries()) show(children[index], item, index);
}

export function showFacts(list, facts) {
  showList(list, facts, fromTemplate("fact"), (row, [name, value, detail = ""]) =>
    fill(row, { name, value, detail }),
  );
}

export function showLegend(list, keys) {
  showList(list, keys, fromTemplate("key"), (row, { name, value, ink, dashed = false }) => {
    fill(row, { name, value });
    setInk(row, ink);
    row.classList.toggle("dashed", dashed);
  });
}

/** A bar in which each part has its share of `whole`. */
export function showShares(bar, parts, whole) {
  const known = parts.filter((part) => part.bytes > 0);
  bar.hidden = !(whole > 0);
  showList(bar, known, htmlElement("i"), (share, part) => {
    share.style.width = `${(100 * part.bytes) / whole}%`;
    setInk(share, part.ink);
  });
}
