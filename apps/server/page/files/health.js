// The alarms that stand, and the events that the server remembers, newest first.

import { byId, field, fill, fromTemplate, setState, showList } from "./dom.js";
import { moment, words } from "./format.js";

function showEvents(list, events, tone) {
  list.hidden = events.length === 0;
  showList(list, events.toReversed(), fromTemplate("event"), (row, event) => {
    const [kind, shade] = event.cleared ? ["cleared", "good"] : [words(event.kind), tone];
    setState(field(row, "kind"), kind, shade);
    fill(row, { message: event.message, time: moment(new Date(event.time * 1000)) });
  });
}

export function showHealth({ alarms, events }) {
  showEvents(byId("alarms"), alarms, "bad");
  showEvents(byId("events"), events, "busy");
  byId("no-events").hidden = events.length > 0;
}
