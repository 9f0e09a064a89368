// The graphs of the models' throughput and latency.

import { byId } from "./dom.js";
import { decimal, milliseconds, withUnit } from "./format.js";
import { drawGraph } from "./graph.js";
import { History, keepOnly } from "./history.js";

let histories = new Map();

export function showTraffic(models) {
  histories = keepOnly(
    histories,
    models.map((model) => model.name),
    () => ({ rate: new History(), p50: new History(), p99: new History({ peak: true }) }),
  );
  const rates = [];
  const latencies = [];
  for (const [ink, { name, recent, state }] of models.entries()) {
    const { rate, p50, p99 } = histories.get(name);
    rate.add(recent?.per_second);
    p50.add(recent?.latency_ms?.p50);
    p99.add(recent?.latency_ms?.p99);
    if (state === "failed") continue;
    rates.push({ name, ink, history: rate });
    latencies.push({ name: `${name} median`, ink, history: p50 });
    latencies.push({ name: `${name} p99`, ink, history: p99, dashed: true });
  }
  drawGraph(byId("throughput"), {
    title: "Throughput",
    unit: "answers a second",
    format: withUnit("/s", decimal),
    series: rates,
  });
  drawGraph(byId("latency"), {
    title: "Latency",
    unit: "milliseconds",
    format: milliseconds,
    series: latencies,
  });
}
