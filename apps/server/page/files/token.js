// Asks for the server's token, and keeps it for this tab.

import { byId, fill } from "./dom.js";

// Several servers may share an origin behind a proxy.
const KEY = `framewell token ${location.pathname}`;

let token = null;

export function storedToken() {
  try {
    token ??= sessionStorage.getItem(KEY);
  } catch {
    // Where the browser forbids storage, the token lasts until a reload.
  }
  return token;
}

function store(value) {
  token = value;
  try {
    sessionStorage.setItem(KEY, value);
  } catch {
    // As above.
  }
}

export async function askForToken() {
  const form = byId("login");
  const input = form.querySelector("input");
  fill(form, { refusal: storedToken() ? "The server refused that token." : "" });
  store("");
  form.hidden = false;
  input.focus();
  await new Promise((resolve) => {
    form.onsubmit = (event) => {
      event.preventDefault();
      resolve();
    };
  });
  store(input.value.trim());
  form.reset();
  form.hidden = true;
}
