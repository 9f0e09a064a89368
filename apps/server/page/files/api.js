// Calls the server. Paths are relative, so that the page works under a proxy's path.

import { storedToken } from "./token.js";

const PATIENCE_MS = 10_000;

export class Refusal extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export async function get(path, signal) {
  const token = storedToken();
  const headers = token ? { Authorization: `Bearer ${token}` } : {};
  const response = await fetch(path, { headers, signal, cache: "no-store" });
  if (response.ok) return response;
  const body = await response.json().catch(() => null);
  throw new Refusal(response.status, body?.error ?? `status ${response.status}`);
}

export async function getJson(path) {
  return (await get(path, AbortSignal.timeout(PATIENCE_MS))).json();
}

/** Server-sent events, by fetch(), since an EventSource cannot send a token. */
export async function readEvents(path, signal, onEvent) {
  const { body } = await get(path, signal);
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const events = (rest + chunk.value).split("\n\n");
    rest = events.pop();
    for (const event of events) {
      const lines = event.split("\n");
      const value = (key) => lines.find((line) => line.startsWith(key))?.slice(key.length);
      onEvent(value("event: "), value("data: "));
    }
  }
}
