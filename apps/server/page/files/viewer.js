// One camera enlarged, with all that the server knows of it.

import { byId, fill, showFacts } from "./dom.js";
import { bytes, count, decimal, milliseconds, total, UNKNOWN, withUnit, words } from "./format.js";
import { Picture } from "./picture.js";
import { showCameraState, troubleOf } from "./tile.js";

function tally(name, counts) {
  const reasons = Object.entries(counts).map(([why, times]) => `${words(why)} ${count(times)}`);
  return [name, count(total(counts)), reasons.length ? `(${reasons.join(", ")})` : ""];
}

function factsOf(camera) {
  const { recent, replay } = camera;
  const latency = recent?.latency_ms;
  return [
    ["Rate", withUnit(" fps", decimal)(recent?.per_second)],
    ["Median latency", milliseconds(latency?.p50), `p99 ${milliseconds(latency?.p99)}`],
    ["Answered", count(camera.answered), `of ${count(camera.received)} frames`],
    tally("Dropped", camera.drops),
    tally("Failed", camera.errors),
    ["Reconnections", count(camera.reconnections)],
    ["Size", camera.width ? `${camera.width} × ${camera.height}` : UNKNOWN],
    ["Frames on", camera.gpu === null ? "the host" : `cuda:${camera.gpu}`],
    camera.model && ["Model", camera.model],
    replay && ["Replay", `${decimal(replay.held_seconds)} s`, bytes(replay.held_bytes)],
    camera.location && ["Location", "", camera.location],
    camera.last_error && ["Last error", "", camera.last_error],
  ].filter(Boolean);
}

export class Viewer {
  #dialog = byId("viewer");
  picture = new Picture(this.#dialog.querySelector(".screen"));
  /** The camera's, while it is open. */
  name = null;

  constructor(onClose) {
    this.#dialog.addEventListener("click", ({ target }) => {
      if (target === this.#dialog) this.close();
    });
    this.#dialog.addEventListener("close", () => {
      if (this.#dialog.open) return;
      this.name = null;
      this.picture.clear();
      onClose();
    });
  }

  open(camera) {
    this.name = camera.name;
    this.picture.clear();
    this.show(camera);
    this.#dialog.showModal();
  }

  close() {
    this.#dialog.close();
  }

  show(camera) {
    fill(this.#dialog, { name: camera.name });
    showCameraState(this.#dialog, camera);
    showFacts(this.#dialog.querySelector(".facts"), factsOf(camera));
    this.picture.judge(troubleOf(camera));
  }
}
