// The cameras' tiles, and which of them are looked at.

import { byId, setText } from "./dom.js";
import { count } from "./format.js";
import { keepOnly } from "./history.js";
import { Previews } from "./previews.js";
import { stateOf, Tile } from "./tile.js";
import { Viewer } from "./viewer.js";

function densityFor(tiles) {
  if (tiles <= 6) return "few";
  return tiles <= 24 ? "some" : "many";
}

/** The width over the height of a middling camera, which all tiles take. */
function usualShape(cameras) {
  const shapes = cameras.filter(({ width }) => width).map(({ width, height }) => width / height);
  const middle = shapes.sort((a, b) => a - b)[Math.floor(shapes.length / 2)] ?? 16 / 9;
  return Math.min(2, Math.max(1, middle));
}

export class Wall {
  #element = byId("wall");
  #tiles = new Map();
  #inView = new Set();
  #paused = true;
  #viewer = new Viewer(() => this.#watch());
  #previews = new Previews((preview) => this.#showPreview(preview));
  #observer = new IntersectionObserver((changes) => this.#noteViews(changes));

  constructor() {
    for (const id of ["filter", "only-troubled"]) {
      byId(id).addEventListener("input", () => this.#filter());
    }
    // Pictures also age while the status is late.
    setInterval(() => {
      for (const name of this.#inView) this.#tiles.get(name).picture.judge();
      this.#viewer.picture.judge();
    }, 1000);
  }

  get cameras() {
    return [...this.#tiles.values()].map((tile) => tile.camera);
  }

  show({ cameras: listed, alarms, ready }) {
    // A server lists no camera while it starts or stops, and the wall should outlast a restart.
    const stopped = (camera) => ({ ...camera, state: "stopped", recent: null });
    const cameras = ready || listed.length > 0 ? listed : this.cameras.map(stopped);
    this.#paused = false;
    this.#arrange(cameras.map((camera) => camera.name));
    this.#element.style.setProperty("--shape", usualShape(cameras));
    const gaps = new Set(alarms.filter((a) => a.kind === "camera_gap").map((a) => a.subject));
    for (const camera of cameras) {
      this.#tiles.get(camera.name).show({ ...camera, gap: gaps.has(camera.name) });
    }
    const enlarged = this.#tiles.get(this.#viewer.name);
    if (enlarged) this.#viewer.show(enlarged.camera);
    else this.#viewer.close();
    this.#filter();
    this.#watch();
  }

  /** Until the next status. */
  pause() {
    this.#paused = true;
    for (const { picture } of [...this.#tiles.values(), this.#viewer]) picture.judge("Offline");
    this.#watch();
  }

  #arrange(names) {
    const before = this.#tiles;
    this.#tiles = keepOnly(before, names, (name) => this.#newTile(name));
    for (const [name, { element }] of before) {
      if (this.#tiles.has(name)) continue;
      this.#observer.unobserve(element);
      this.#inView.delete(name);
      element.remove();
    }
    // A tile that is moved loses the focus, so those in their places stay.
    let next = this.#element.firstElementChild;
    for (const { element } of this.#tiles.values()) {
      if (element === next) next = next.nextElementSibling;
      else this.#element.insertBefore(element, next);
    }
  }

  #newTile(name) {
    const tile = new Tile();
    tile.element.value = name;
    tile.element.querySelector("b").title = name;
    tile.element.addEventListener("click", () => {
      this.#viewer.open(tile.camera);
      this.#viewer.picture.copy(tile.picture);
      this.#watch();
    });
    this.#observer.observe(tile.element);
    return tile;
  }

  #filter() {
    const sought = byId("filter").value.trim().toLowerCase();
    const onlyTroubled = byId("only-troubled").checked;
    let shown = 0;
    for (const [name, { element, camera }] of this.#tiles) {
      const passed = onlyTroubled && stateOf(camera) === "streaming";
      element.toggleAttribute("hidden", passed || !name.toLowerCase().includes(sought));
      if (!element.hidden) shown += 1;
    }
    const all = this.#tiles.size;
    setText(byId("camera-count"), shown === all ? count(all) : `${count(shown)} of ${count(all)}`);
    this.#element.dataset.density = densityFor(shown);
  }

  #noteViews(changes) {
    for (const { target, isIntersecting } of changes) {
      const tile = this.#tiles.get(target.value);
      if (tile?.element !== target) continue;
      if (isIntersecting) this.#inView.add(target.value);
      else if (this.#inView.delete(target.value)) tile.picture.clear();
    }
    this.#watch();
  }

  #watch() {
    const enlarged = this.#viewer.name;
    const names = enlarged === null ? [...this.#inView].sort() : [enlarged];
    this.#previews.watch(this.#paused ? [] : names);
  }

  #showPreview(preview) {
    const name = preview.result.source;
    if (this.#inView.has(name)) this.#tiles.get(name).picture.show(preview);
    if (this.#viewer.name === name) this.#viewer.picture.show(preview);
  }
}
