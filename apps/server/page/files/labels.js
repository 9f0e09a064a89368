// Puts each shape's label above it, or else below it, so that no label hides another.

import { htmlElement, setInk, setText, showList } from "./dom.js";

const MOST_LABELS = 60;

const overlap = (a, b) => a.x < b.x + b.w && b.x < a.x + a.w && a.y < b.y + b.h && b.y < a.y + a.h;

/** Places and sizes are fractions of the picture's. */
function placesFor(corners, frame, { w, h }) {
  const across = corners.map(([x]) => x / frame.width);
  const down = corners.map(([, y]) => y / frame.height);
  const within = (at, size) => Math.max(0, Math.min(at, 1 - size));
  const lefts = [Math.min(...across), Math.max(...across) - w];
  const tops = [Math.min(...down) - h, Math.max(...down)];
  return tops.flatMap((y) => lefts.map((x) => ({ x: within(x, w), y: within(y, h), w, h })));
}

/** The likeliest come first. One that finds no room keeps only its outline. */
export function showLabels(layer, shapes, frame) {
  const named = shapes.filter((shape) => shape.label).slice(0, MOST_LABELS);
  showList(layer, named, htmlElement("span"), (label, shape) => {
    setText(label, shape.label);
    setInk(label, shape.ink);
  });
  // All are measured before any moves, which costs one layout.
  const labels = [...layer.children];
  const sizes = labels.map((label) => ({
    w: label.offsetWidth / layer.offsetWidth,
    h: label.offsetHeight / layer.offsetHeight,
  }));
  const taken = [];
  for (const [index, { style }] of labels.entries()) {
    const places = placesFor(named[index].corners, frame, sizes[index]);
    const free = places.find((place) => !taken.some((other) => overlap(place, other)));
    style.visibility = free ? "" : "hidden";
    if (!free) continue;
    taken.push(free);
    style.left = `${100 * free.x}%`;
    style.top = `${100 * free.y}%`;
  }
}
