// One camera on the wall.

import { field, fill, fromTemplate, setState } from "./dom.js";
import { count, decimal, milliseconds, sentence, total } from "./format.js";
import { Picture } from "./picture.js";

const TONES = { streaming: "good", connecting: "busy", reconnecting: "bad", gaps: "busy" };

/** A camera that has stalled with its socket open is still streaming, but has an alarm. */
export const stateOf = (camera) =>
  camera.state === "streaming" && camera.gap ? "gaps" : camera.state;

export function showCameraState(root, camera) {
  const state = stateOf(camera);
  setState(field(root, "state"), state, TONES[state] ?? "idle");
}

/** Why no picture can come, if so. */
export const troubleOf = ({ state }) => (state === "streaming" ? "" : sentence(state));

export class Tile {
  element = fromTemplate("tile")();
  picture = new Picture(this.element.querySelector(".screen"));
  camera = null;

  show(camera) {
    this.camera = camera;
    showCameraState(this.element, camera);
    fill(this.element, {
      name: camera.name,
      rate: `${decimal(camera.recent?.per_second)} fps`,
      latency: milliseconds(camera.recent?.latency_ms?.p50),
      drops: `${count(total(camera.drops))} dropped`,
      error: camera.last_error ? `Last error: ${camera.last_error}` : "",
    });
    this.element.classList.toggle("troubled", stateOf(camera) !== "streaming");
    this.picture.judge(troubleOf(camera));
  }
}
