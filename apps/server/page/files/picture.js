// A camera's latest preview, with its findings drawn over it.

import { contentOf, htmlElement, setInk, setText, showList, svgElement } from "./dom.js";
import { findingsOf } from "./findings.js";
import { duration } from "./format.js";
import { showLabels } from "./labels.js";

// A slow model or a low `max_fps` gives late pictures, which are still worth seeing in colour.
const LATE_SECONDS = 5;
const STALE_SECONDS = 20;

function decode(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return createImageBitmap(new Blob([bytes], { type: "image/jpeg" }));
}

export class Picture {
  #screen;
  #frame;
  #canvas;
  #arrival = null;
  #latest = null;
  #decoding = false;
  #trouble = "";

  constructor(screen) {
    screen.replaceChildren(contentOf("picture"));
    this.#screen = screen;
    this.#frame = screen.querySelector(".frame");
    this.#canvas = screen.querySelector("canvas");
  }

  /** Previews that come faster than they decode are skipped, so that none pile up. */
  async show(preview) {
    this.#latest = preview;
    if (this.#decoding) return;
    this.#decoding = true;
    const bitmap = await decode(preview.jpeg).catch(() => null);
    this.#decoding = false;
    if (bitmap && this.#latest) this.#draw(bitmap, preview);
    bitmap?.close();
    if (this.#latest && this.#latest !== preview) this.show(this.#latest);
  }

  copy(other) {
    if (other.#latest) this.show(other.#latest);
  }

  /** Gives up the pixels, which hundreds of tiles could not all keep. */
  clear() {
    this.#latest = null;
    this.#arrival = null;
    this.#frame.hidden = true;
    this.#canvas.width = 0;
    this.#drawFindings({});
    this.judge();
  }

  /** `trouble` says why no picture can come, if so. */
  judge(trouble = this.#trouble) {
    this.#trouble = trouble;
    const blank = this.#arrival === null;
    const age = Math.max(0, Date.now() - this.#arrival) / 1000;
    const stale = !blank && (trouble !== "" || age > STALE_SECONDS);
    this.#screen.classList.toggle("stale", stale);
    let caveat = "";
    if (blank) caveat = trouble || "Waiting for a picture";
    else if (stale) caveat = `${trouble || "Not live"} · picture is ${duration(age)} old`;
    else if (age > LATE_SECONDS) caveat = `${duration(age)} old`;
    setText(this.#screen.querySelector(".caveat"), caveat);
  }

  #draw(bitmap, { result, arrival }) {
    const canvas = this.#canvas;
    if (canvas.width !== bitmap.width) canvas.width = bitmap.width;
    if (canvas.height !== bitmap.height) canvas.height = bitmap.height;
    canvas.getContext("2d").drawImage(bitmap, 0, 0);
    this.#frame.style.setProperty("--aspect", result.width / result.height);
    this.#frame
      .querySelector("svg")
      .setAttribute("viewBox", `0 0 ${result.width} ${result.height}`);
    this.#frame.hidden = false;
    this.#drawFindings(result);
    this.#arrival = arrival;
    this.judge();
  }

  #drawFindings(result) {
    const { shapes, captions } = findingsOf(result);
    const layer = (name) => this.#screen.querySelector(name);
    showList(layer(".outlines"), shapes, svgElement("polygon"), (outline, shape) => {
      outline.setAttribute("points", shape.corners.join(" "));
      setInk(outline, shape.ink);
    });
    showLabels(layer(".labels"), shapes, result);
    showList(layer(".captions"), captions, htmlElement("span"), setText);
  }
}
