// One stream for the previews of the cameras that somebody is looking at, and none otherwise.

import { readEvents } from "./api.js";

// Scrolling changes the cameras many times a second.
const SETTLE_MS = 150;
const RETRY_MS = 2000;
// A connection can die without a word, as when a laptop sleeps.
const SILENCE_MS = 45_000;
// Proxies refuse a request line of over 8 KiB.
const LONGEST_PATH = 7000;

function pathFor(names) {
  if (names.length === 0) return null;
  const all = "api/events?kinds=preview";
  const path = all + names.map((name) => `&camera=${encodeURIComponent(name)}`).join("");
  return path.length <= LONGEST_PATH ? path : all;
}

export class Previews {
  #onPreview;
  #names = [];
  #path = null;
  #stream = null;
  #timer = null;

  constructor(onPreview) {
    this.#onPreview = onPreview;
    document.addEventListener("visibilitychange", () => this.watch(this.#names));
  }

  watch(names) {
    this.#names = names;
    const path = document.hidden ? null : pathFor(names);
    if (path === this.#path) return;
    this.#path = path;
    if (path) this.#connectIn(SETTLE_MS);
    else this.#close();
  }

  #connectIn(delay) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#connect(), delay);
  }

  #close() {
    clearTimeout(this.#timer);
    this.#stream?.abort();
    this.#stream = null;
  }

  async #connect() {
    this.#close();
    const stream = new AbortController();
    const path = this.#path;
    const current = () => this.#stream === stream && this.#path === path;
    this.#stream = stream;
    this.#connectIn(SILENCE_MS);
    await readEvents(path, stream.signal, (kind, data) => {
      if (current()) this.#connectIn(SILENCE_MS);
      if (kind === "preview") this.#onPreview({ ...JSON.parse(data), arrival: Date.now() });
    }).catch(() => {
      // The status says why, and the tiles show their pictures' age.
    });
    if (current()) this.#connectIn(RETRY_MS);
  }
}
