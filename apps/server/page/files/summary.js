// The few figures that say at a glance how things stand.

import { byId, showFacts } from "./dom.js";
import { count, decimal, milliseconds, sum } from "./format.js";
import { dropsOf, stateOf } from "./tile.js";

export function showSummary({ models, alarms }, cameras) {
  const streaming = cameras.filter((camera) => stateOf(camera) === "streaming");
  const ready = models.filter((model) => model.state === "ready");
  const rates = models.map((model) => model.recent?.per_second).filter(Number.isFinite);
  const tails = models.map((model) => model.recent?.latency_ms?.p99).filter(Number.isFinite);
  const ofCameras = [
    ["Cameras streaming", count(streaming.length), `of ${count(cameras.length)}`],
    ["Frames dropped", count(sum(cameras.map(dropsOf)))],
  ];
  showFacts(byId("summary"), [
    ...(cameras.length ? ofCameras : []),
    ["Models ready", count(ready.length), `of ${count(models.length)}`],
    ["Answers a second", decimal(rates.length ? sum(rates) : null)],
    ["Slowest model's p99", milliseconds(tails.length ? Math.max(...tails) : null)],
    ["Alarms", count(alarms.length)],
  ]);
}
