// A link cannot carry a token, so with one the page fetches the JSON and shows it itself.

import { getJson } from "./api.js";
import { byId, fill } from "./dom.js";
import { storedToken } from "./token.js";

async function showJson(event) {
  if (!storedToken()) return;
  event.preventDefault();
  const path = event.currentTarget.getAttribute("href");
  const value = await getJson(path).catch((error) => ({ error: error.message }));
  fill(byId("json"), { path, text: JSON.stringify(value, null, 2) });
  byId("json").showModal();
}

export function watchJsonLinks() {
  for (const link of document.querySelectorAll("a.json")) link.addEventListener("click", showJson);
}
