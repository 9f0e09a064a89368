// The server's own memory by its owners: on each GPU, and on the host.

import { byId, fill, fromTemplate, showLegend, showList, showShares } from "./dom.js";
import { bytes, count, sum } from "./format.js";

const MOST_OWNERS = 6;

function byOwner(accounts, most) {
  const held = new Map();
  for (const account of accounts) {
    held.set(account.owner, (held.get(account.owner) ?? 0) + account.bytes);
  }
  const owners = [...held].filter(([, size]) => size > 0).sort((a, b) => b[1] - a[1]);
  if (owners.length <= most) return owners;
  const rest = owners.splice(most - 1).map(([, size]) => size);
  return [...owners, [`${count(rest.length)} other owners`, sum(rest)]];
}

function gpuLedger(memory, devices) {
  const device = devices.find(({ gpu }) => gpu === memory.gpu);
  const accounts = memory.accounts.filter(({ kind }) => kind === "gpu");
  return {
    name: `cuda:${memory.gpu} ${device?.name ?? ""}`,
    total: memory.total_bytes,
    note: memory.note ?? "",
    owners: byOwner(accounts, MOST_OWNERS),
    overheads: [
      ["Decoders", memory.decoders_bytes],
      ["CUDA context", memory.context_bytes],
      ["Libraries and graphs", memory.libraries_bytes],
      ["Idle reserve", memory.idle_bytes],
      ["Unexplained", memory.unexplained_bytes],
    ],
  };
}

function hostLedger(memory) {
  const accounts = memory.accounts.filter(({ kind }) => kind !== "gpu");
  return {
    name: "Buffers on the host",
    total: memory.host.bytes + memory.pinned.bytes,
    note: "",
    owners: byOwner(accounts, MOST_OWNERS),
    overheads: [],
  };
}

function showLedger(card, { name, total, note, owners, overheads }) {
  const part = ([owner, size], ink) => ({ name: owner, bytes: size, value: bytes(size), ink });
  const parts = [
    ...owners.map((owner, index) => part(owner, index)),
    ...overheads.map((overhead, index) => part(overhead, `grey${index}`)),
  ];
  fill(card, { name, total: bytes(total), note });
  showShares(card.querySelector(".shares"), parts, sum(parts.map((p) => Math.max(p.bytes, 0))));
  showLegend(card.querySelector(".legend"), parts);
}

export function showMemory(status) {
  const gpus = (status.own_memory ?? []).map((memory) => gpuLedger(memory, status.devices));
  byId("no-ledger").hidden = status.own_memory !== null;
  const ledgers = [...gpus, hostLedger(status.memory)];
  showList(byId("ledgers"), ledgers, fromTemplate("ledger"), showLedger);
}
