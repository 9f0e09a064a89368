// One GPU's memory by the processes that hold it, the largest first.

import { fill, fromTemplate, setInk, showList, showShares } from "./dom.js";
import { bytes, percent, UNKNOWN } from "./format.js";

function noteOn(processes) {
  if (processes === null) return "The driver does not list this GPU's processes.";
  return processes.length ? "" : "No process uses this GPU.";
}

function showProcess(row, process, index) {
  setInk(row, index);
  fill(row, {
    id: process.local ? `${process.id}` : `${process.id} (host)`,
    user: process.user ?? UNKNOWN,
    program: (process.command?.join(" ") ?? UNKNOWN) + (process.own ? " (this server)" : ""),
    cores: percent(process.use_percent.cores),
    memory: bytes(process.memory_bytes),
  });
}

export function showProcesses(card, { processes, memory }, serverId) {
  const sorted = (processes ?? [])
    .map((process) => ({ ...process, own: process.local && process.id === serverId }))
    .sort((a, b) => b.memory_bytes - a.memory_bytes);
  const shares = sorted.map((process, ink) => ({ bytes: process.memory_bytes, ink }));
  showShares(card.querySelector(".shares"), shares, sorted.length ? memory.total_bytes : null);
  card.querySelector("table").hidden = sorted.length === 0;
  showList(card.querySelector("tbody"), sorted, fromTemplate("process"), showProcess);
  fill(card, { note: noteOn(processes) });
}
