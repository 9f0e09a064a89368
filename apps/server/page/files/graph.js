// Lines over time, with axes and a legend that has their latest values.

import {
  contentOf,
  fill,
  setAttributes,
  setInk,
  setText,
  showLegend,
  showList,
  svgElement,
} from "./dom.js";
import { duration, tick } from "./format.js";
import { chosenSpan } from "./history.js";

const MARGIN = { left: 44, right: 4, top: 10, bottom: 22 };

/** From zero to `most` or beyond, in round steps. */
function valueTicks(most) {
  const rough = (most || 1) / 4;
  const decade = 10 ** Math.floor(Math.log10(rough));
  const step = decade * [1, 2, 2.5, 5, 10].find((factor) => factor * decade >= rough * 0.999);
  const steps = Math.ceil((most || 1) / step - 0.001);
  return Array.from({ length: steps + 1 }, (_, index) => index * step);
}

function unbrokenRuns(points) {
  const runs = [];
  for (const point of points) {
    if (!point.joined || !runs.length) runs.push([]);
    runs.at(-1).push(point);
  }
  return runs;
}

function drawAxes(svg, ticks, span, x, y) {
  showList(svg.querySelector(".grid"), ticks, svgElement("line"), (line, value) =>
    setAttributes(line, { x1: x(span.seconds), x2: x(0), y1: y(value), y2: y(value) }),
  );
  showList(svg.querySelector(".values"), ticks, svgElement("text"), (text, value) => {
    setAttributes(text, { x: MARGIN.left - 8, y: y(value) + 4 });
    setText(text, tick(value));
  });
  const ages = Array.from({ length: span.seconds / span.step + 1 }, (_, at) => at * span.step);
  showList(svg.querySelector(".times"), ages, svgElement("text"), (text, age) => {
    setAttributes(text, { x: x(age), y: y(0) + 17 });
    setText(text, age ? `−${duration(age)}` : "now");
  });
}

function drawLines(svg, lines, x, y) {
  const trace = (run) => run.map((point) => `${x(point.age)},${y(point.value)}`).join("L");
  // A line of no length shows a lone point.
  const stroke = (run) => `M${trace(run)}h0`;
  const area = (run) => `M${trace(run)}V${y(0)}H${x(run[0].age)}Z`;
  const draw = (group, chosen, shape) =>
    showList(svg.querySelector(group), chosen, svgElement("path"), (path, line) => {
      path.setAttribute("d", unbrokenRuns(line.points).map(shape).join(""));
      path.classList.toggle("dashed", line.dashed ?? false);
      setInk(path, line.ink);
    });
  draw(".lines", lines, stroke);
  const solid = lines.filter((line) => !line.dashed);
  draw(".areas", solid.length > 3 ? [] : solid, area);
}

/** Each of `series` has a name, a history, an ink and perhaps `dashed`. */
export function drawGraph(figure, { title, unit, format, series, top = 0 }) {
  if (!figure.firstElementChild) figure.append(contentOf("graph"));
  const span = chosenSpan();
  const now = Date.now() / 1000;
  const lines = series.map((line) => ({
    ...line,
    value: format(line.history.latest),
    points: line.history
      .pointsSince(now - span.seconds)
      .map((point) => ({ ...point, age: now - point.time })),
  }));
  const highest = (line) => Math.max(0, ...line.points.map((point) => point.value));
  const ticks = valueTicks(Math.max(top ?? 0, ...lines.map(highest)));

  const svg = figure.querySelector("svg");
  const width = svg.clientWidth - MARGIN.left - MARGIN.right;
  const height = svg.clientHeight - MARGIN.top - MARGIN.bottom;
  const x = (age) => Math.round(MARGIN.left + width * (1 - age / span.seconds));
  const y = (value) => Math.round(MARGIN.top + height * (1 - value / ticks.at(-1))) + 0.5;
  fill(figure, { title, unit });
  svg.setAttribute("aria-label", `${title}, ${unit}. ${span.name}.`);
  drawAxes(svg, ticks, span, x, y);
  drawLines(svg, lines, x, y);
  showLegend(figure.querySelector(".legend"), lines);
}
