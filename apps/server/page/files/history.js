// What the graphs remember. Each span has a fixed number of points, however long the page is open.

const POINTS = 240;
const SPANS = [
  { name: "Last 2 minutes", seconds: 120, step: 30 },
  { name: "Last hour", seconds: 3600, step: 900 },
  { name: "Last 24 hours", seconds: 86_400, step: 21_600 },
];
// A hidden tab's timers may run only once a minute.
const LONGEST_PAUSE = 75;

let chosen = 0;
let absences = 0;

export const chosenSpan = () => SPANS[chosen];

export function offerSpans() {
  const menus = document.querySelectorAll("select.span");
  for (const menu of menus) {
    menu.append(...SPANS.map(({ name }) => new Option(name)));
    menu.addEventListener("change", () => {
      chosen = menu.selectedIndex;
      for (const other of menus) other.selectedIndex = chosen;
    });
  }
}

/** No line is drawn across the time for which the server was away. */
export function noteAbsence() {
  absences += 1;
}

/** One figure over time. A point is the mean of its readings, or with `peak` the highest. */
export class History {
  latest = null;
  #spans = SPANS.map(() => []);
  #last = null;
  #peak;

  constructor({ peak = false } = {}) {
    this.#peak = peak;
  }

  add(value, time = Date.now() / 1000) {
    const last = this.#last;
    const known = Number.isFinite(value);
    this.latest = known ? value : null;
    this.#last = known ? { time, absences } : null;
    if (!known) return;
    const joined = last?.absences === absences && Math.abs(time - last.time) < LONGEST_PAUSE;
    for (const [index, points] of this.#spans.entries()) {
      const slot = Math.floor((time * POINTS) / SPANS[index].seconds);
      // The clock may have been set back.
      while (points.at(-1)?.slot > slot) points.pop();
      if (points.at(-1)?.slot !== slot) points.push({ slot, time, value, readings: 0, joined });
      if (points.length > POINTS) points.shift();
      const point = points.at(-1);
      point.readings += 1;
      if (this.#peak) point.value = Math.max(point.value, value);
      else point.value += (value - point.value) / point.readings;
    }
  }

  pointsSince(start) {
    return this.#spans[chosen].filter((point) => point.time >= start);
  }
}

/** The entries of `kept` for these keys, with new ones from `create`. Others are forgotten. */
export function keepOnly(kept, keys, create) {
  return new Map(keys.map((key) => [key, kept.get(key) ?? create(key)]));
}
