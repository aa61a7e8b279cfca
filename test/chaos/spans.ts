const endings = [
  "plan_proposed",
  "answered",
  "implemented",
  "handed_back",
  "turn_added",
  "checked",
  "reviewed",
  "done",
  "parked",
  "cancelled",
  "step_lost",
  "step_released",
];

export function isBoundary(type) {
  return type === "step_started" || endings.includes(type);
}

/** Cuts one task's events at its steps' boundaries. `outside` holds those that fell in no step. */
export function spansOf(events) {
  const spans = [];
  const outside = [];
  for (const event of events) {
    const open = spans.at(-1)?.end === null ? spans.at(-1) : null;
    if (event.type === "step_started") spans.push({ start: event, end: null, inside: [] });
    else if (!open) outside.push(event);
    else if (endings.includes(event.type)) open.end = event;
    else open.inside.push(event);
  }
  return { spans, outside };
}

/** Whether a fault struck while a step ran. One that was aimed at a worker must have cost it that step. */
export function struckWork({ at, worker, isMiss }, events) {
  const byTask = {};
  for (const event of events) byTask[event.taskId] = [...(byTask[event.taskId] ?? []), event];
  const running = Object.values(byTask)
    .flatMap((log) => spansOf(log).spans)
    .filter(({ start, end }) => end && Date.parse(start.at) <= at && at < Date.parse(end.at));
  const wasLost = ({ start, end }) => start.worker === worker && end.type === "step_lost";
  return !isMiss && running.some((span) => worker === undefined || wasLost(span));
}
