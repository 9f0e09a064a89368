import { getJson } from "./api.js";
import { byId } from "./dom.js";
import { showGpus, showGpusLate, showNoGpus } from "./gpus.js";
import { showAbsence, showLocked, showPresence } from "./header.js";
import { showHealth } from "./health.js";
import { noteAbsence, offerSpans } from "./history.js";
import { watchJsonLinks } from "./json_links.js";
import { showMemory } from "./memory.js";
import { showModels } from "./models.js";
import { poll } from "./poll.js";
import { showSummary } from "./summary.js";
import { askForToken } from "./token.js";
import { showTraffic } from "./traffic.js";
import { Wall } from "./wall.js";

const NO_DRIVER_PAUSE_MS = 10_000;

const main = document.querySelector("main");
const wall = new Wall();
let server = null;

function showSections(status) {
  const models = status.models.length > 0;
  const cameras = wall.cameras.length > 0;
  const shown = { cameras, models, summary: models, traffic: models, memory: models };
  for (const [id, wanted] of Object.entries(shown)) {
    byId(id).hidden = !wanted;
    document.querySelector(`nav [href="#${id}"]`)?.toggleAttribute("hidden", !wanted);
  }
  main.hidden = false;
}

function show(status) {
  // A server of another version has another page.
  if (server && server.version !== status.version) return location.reload();
  wall.show(status);
  showSections(status);
  if (!server) poll(lookAtGpus);
  server = { version: status.version, id: status.pid };
  showPresence(status);
  showSummary(status, wall.cameras);
  showTraffic(status.models);
  showModels(status.models);
  showMemory(status);
  showHealth(status);
}

async function showFailure(error) {
  wall.pause();
  noteAbsence();
  if (error.status !== 401) return showAbsence(error);
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  main.hidden = true;
  showLocked();
  await askForToken();
  return 0;
}

async function lookAtGpus() {
  if (main.hidden) return;
  return await getJson("api/gpus").then(
    (snapshot) => showGpus(snapshot, server.id),
    (error) => {
      if (error.status !== 503) return showGpusLate();
      showNoGpus(error.message);
      return NO_DRIVER_PAUSE_MS;
    },
  );
}

offerSpans();
watchJsonLinks();
poll(() => getJson("api/status").then(show, showFailure));
