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

test("work that can wait is asked for its slot, and queues behind the rest", async () => {
  const slots = createSlots();
  const order = [];
  const held = await slots.take("p", 1, { onWanted: () => order.push("wanted") });
  const takeTurn = (name, options) =>
    slots.take("p", 1, options).then((slot) => {
      order.push(name);
      slot.release();
    });
  const turns = [takeTurn("patient", { onWanted() {} }), takeTurn("urgent")];
  held.release();
  await Promise.all(turns);
  expect(order).toEqual(["wanted", "urgent", "patient"]);
});
