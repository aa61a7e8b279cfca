import { expect, onTestFinished, test, vi } from "vitest";
import { startProgress } from "./progress.ts";

test("a command that falls silent is named once, with its last line", () => {
  vi.useFakeTimers();
  const write = vi.spyOn(process.stderr, "write").mockReturnValue(true);
  onTestFinished(() => void vi.useRealTimers().restoreAllMocks());
  const { onOutput, onStage } = startProgress(false);
  onOutput({ type: "command_started", command: "npm run build" });
  onStage("head");
  vi.advanceTimersByTime(600_000);
  onOutput({ type: "command_started", command: "npm test" });
  onOutput({ type: "command_output", text: "9 passing\n3 failing\n\n" });
  vi.advanceTimersByTime(600_000);
  const said = write.mock.calls.map(([text]) => text).join("");
  expect(said).toMatch(/^.*build\n.*npm test\n.*nothing for a minute.*\n +│ 3 failing\n$/);
});
