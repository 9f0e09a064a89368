// The machine's GPUs, as the driver reports them.

import { byId, fill, fromTemplate, setText, showFacts, showList } from "./dom.js";
import { bytes, decimal, GIB, percent, sentence, UNKNOWN, withUnit, words } from "./format.js";
import { drawGraph } from "./graph.js";
import { History, keepOnly } from "./history.js";
import { showProcesses } from "./processes.js";

const watts = withUnit(" W");
const outOf = (format, whole) => (whole === null ? "" : `of ${format(whole)}`);
const inGib = (size) => (size === null ? null : size / GIB);

let histories = new Map();

function memoryFact(name, memory) {
  return [name, bytes(memory.used_bytes), outOf(bytes, memory.total_bytes)];
}

function factsOf(gpu) {
  const held = gpu.slowdowns?.length ? `held by ${gpu.slowdowns.map(words).join(", ")}` : "";
  return [
    ["Use", percent(gpu.use_percent.cores)],
    memoryFact("Memory", gpu.memory),
    ["Temperature", withUnit(" °C")(gpu.celsius)],
    ["Power", watts(gpu.watts), outOf(watts, gpu.watts_limit)],
    ["Clock", withUnit(" MHz")(gpu.core_megahertz), held],
    ...gpu.instances.map(({ id, name, memory }) =>
      memoryFact(`Instance ${id ?? UNKNOWN} ${name ?? ""}`, memory),
    ),
  ];
}

function drawGraphs(card, gpu) {
  const { cores, decoder, used } = histories.get(gpu.index);
  cores.add(gpu.use_percent.cores);
  decoder.add(gpu.use_percent.decoder);
  used.add(inGib(gpu.memory.used_bytes));
  const [use, memory] = card.querySelectorAll(".graph");
  drawGraph(use, {
    title: "Use",
    unit: "percent",
    format: percent,
    top: 100,
    series: [
      { name: "Cores", history: cores, ink: 0 },
      { name: "Decoder", history: decoder, ink: 1 },
    ],
  });
  drawGraph(memory, {
    title: "Memory",
    unit: "GiB",
    format: withUnit(" GiB", decimal),
    top: inGib(gpu.memory.total_bytes),
    series: [{ name: "Used", history: used, ink: 3 }],
  });
}

function showGpu(card, gpu, serverId) {
  const name = `GPU ${gpu.index}${gpu.name ? ` · ${gpu.name}` : ""}`;
  fill(card, { name, uuid: gpu.uuid ?? "", fault: gpu.fault ?? "" });
  showFacts(card.querySelector(".facts"), factsOf(gpu));
  drawGraphs(card, gpu);
  showProcesses(card, gpu, serverId);
}

function show({ driver, gpus }, why, serverId) {
  setText(byId("driver"), driver ? `Driver ${driver}` : "");
  setText(byId("no-gpus"), gpus.length ? "" : why);
  byId("gpus").classList.toggle("bare", gpus.length === 0);
  showList(byId("gpu-list"), gpus, fromTemplate("gpu"), (card, gpu) =>
    showGpu(card, gpu, serverId),
  );
}

export function showGpus(snapshot, serverId) {
  histories = keepOnly(
    histories,
    snapshot.gpus.map((gpu) => gpu.index),
    () => ({ cores: new History(), decoder: new History(), used: new History({ peak: true }) }),
  );
  show(snapshot, "The driver finds no GPU.", serverId);
}

export function showNoGpus(why) {
  show({ gpus: [] }, sentence(why));
}

export function showGpusLate() {
  setText(byId("no-gpus"), "No new figures arrive for the GPUs.");
}
