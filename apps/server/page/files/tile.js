// One camera on the wall.

import { field, fill, fromTemplate, setState } from "./dom.js";
import { count, decimal, milliseconds, sentence, total } from "./format.js";
import { Picture } from "./picture.js";

const TONES = {
  streaming: "good",
  connecting: "busy",
  gaps: "busy",
  reconnecting: "bad",
  failing: "bad",
};

/** To the server a camera is still streaming if it has stalled, or if its model fails its frames. */
export function stateOf({ state, gap, failing }) {
  if (state !== "streaming") return state;
  if (failing) return "failing";
  return gap ? "gaps" : state;
}

/** From an error with no answer beside it, until the next answer. */
function isFailing(camera, before) {
  if (before?.state !== "streaming" || camera.answered !== before.answered) return false;
  return before.failing || total(camera.errors) > total(before.errors);
}

/** What `max_fps` thins out was not wanted, and would hide the drops that mean overload. */
export const dropsOf = ({ drops }) => total(drops) - (drops.rate_cap ?? 0);

export function showCameraState(root, camera) {
  const state = stateOf(camera);
  setState(field(root, "state"), state, TONES[state] ?? "idle");
}

/** Why no picture can come, if so. */
export const troubleOf = ({ state }) => (state === "streaming" ? "" : sentence(state));

/** An error may begin with the camera's location, which alone would fill the tile's line. */
function causeOf({ last_error: error, location }) {
  return error.startsWith(`${location}: `) ? error.slice(location.length + 2) : error;
}

export class Tile {
  element = fromTemplate("tile")();
  picture = new Picture(this.element.querySelector(".screen"));
  camera = null;

  show(report) {
    const camera = { ...report, failing: isFailing(report, this.camera) };
    this.camera = camera;
    showCameraState(this.element, camera);
    fill(this.element, {
      name: camera.name,
      rate: `${decimal(camera.recent?.per_second)} fps`,
      latency: milliseconds(camera.recent?.latency_ms?.p50),
      drops: `${count(dropsOf(camera))} dropped`,
      error: camera.last_error ? `Last error: ${causeOf(camera)}` : "",
    });
    this.element.classList.toggle("troubled", stateOf(camera) !== "streaming");
    this.picture.judge(troubleOf(camera));
  }
}
