// Says whether the server is there and ready, in the bar and in the tab's title.

import { Refusal } from "./api.js";
import { byId, setState, setText } from "./dom.js";
import { moment } from "./format.js";

let lastAnswer = null;

function show({ state, tone, headline = state, notice = "" }) {
  setState(byId("readiness"), state, tone);
  setText(byId("notice"), notice);
  document.title = headline ? `${headline} · Framewell` : "Framewell";
  document.body.classList.toggle("absent", notice !== "");
}

export function showPresence({ ready, devices, alarms, version }) {
  lastAnswer = new Date();
  setText(byId("version"), version);
  if (ready) {
    const headline = alarms.length ? `${alarms.length} alarm${alarms.length > 1 ? "s" : ""}` : "";
    show({ state: "Ready", tone: "good", headline });
  } else if (devices.some((device) => device.lost)) {
    show({ state: "Not ready: a GPU is lost", tone: "bad" });
  } else {
    show({ state: "Not ready", tone: "busy" });
  }
}

export function showAbsence(error) {
  const cause = error instanceof Refusal ? `refuses: ${error.message}` : "does not answer";
  const age = lastAnswer ? ` What you see is from ${moment(lastAnswer)}.` : "";
  const notice = `The server ${cause}.${age} This page keeps trying.`;
  show({ state: "Offline", tone: "bad", notice });
}

export function showLocked() {
  show({ state: "Locked", tone: "idle" });
}
