import { byId, field, fill, fromTemplate, setState, showList } from "./dom.js";
import { count, decimal, milliseconds, total } from "./format.js";

const TONES = { ready: "good", loading: "busy", failed: "bad" };

export function showModels(models) {
  showList(byId("models").querySelector("tbody"), models, fromTemplate("model"), (row, model) => {
    setState(field(row, "state"), model.state, TONES[model.state] ?? "idle");
    fill(row, {
      name: model.name,
      error: model.reason || (model.last_error ? `Last error: ${model.last_error}` : ""),
      rate: decimal(model.recent?.per_second),
      latency: milliseconds(model.recent?.latency_ms?.p99),
      drops: count(total(model.drops)),
      errors: count(total(model.errors)),
    });
  });
}
