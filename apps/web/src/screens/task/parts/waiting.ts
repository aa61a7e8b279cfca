import type { Task } from "@shonin/core/api/task";

const subjects = {
  rate_limit: "a rate limit to lift",
  test_slot: "a test slot",
  task: "an earlier task",
  baseline: "the tests to finish on the base commit",
};

export function describeWaiting(waiting: NonNullable<Task["waiting"]>): string {
  const until = waiting.until === null ? "" : `, until ${new Date(waiting.until).toLocaleString()}`;
  return `Waiting for ${subjects[waiting.for] ?? waiting.for}${until}`;
}
