const SHOWN_MS = 1000;
// A hidden tab still keeps its graphs, and the count of alarms in its title.
const HIDDEN_MS = 10_000;

/** Calls `look` for good, one call at a time. It may return a longer pause, in milliseconds. */
export function poll(look) {
  let timer = null;
  async function turn() {
    clearTimeout(timer);
    timer = null;
    const pause = await look().catch(reportError);
    timer = setTimeout(turn, pause ?? (document.hidden ? HIDDEN_MS : SHOWN_MS));
  }
  document.addEventListener("visibilitychange", () => {
    if (!document.hidden && timer !== null) turn();
  });
  turn();
}
