import { expect, test, vi } from "vitest";
import { createSlots } from "./slots.ts";

test("slots are numbered, handed on in order, and kept apart by key", async () => {
  const slots = createSlots();
  const onWait = vi.fn();
  const [first, second, other] = await Promise.all(
    ["a", "a", "b"].map((key) => slots.take(key, 2, { onWait })),
  );
  expect([first.number, second.number, other.number, onWait.mock.calls.length]).toEqual([0, 1, 0, 0]);

  const leaving = new AbortController();
  const left = slots.take("a", 2, { signal: leaving.signal });
  const third = slots.take("a", 2, { onWait });
  expect(onWait).toHaveBeenCalledOnce();
  leaving.abort();
  await expect(left).rejects.toThrow();
  second.release();
  expect((await third).number).toBe(1);
});
