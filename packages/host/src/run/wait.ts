/** Waits for a promise, but no longer than `ms`. It leaves no timer to keep the process alive. */
export async function waitAtMost(promise: Promise<unknown>, ms: number): Promise<void> {
  let timer: NodeJS.Timeout | undefined;
  // Timers fire before I/O is read. After a stall, what came in meanwhile gets its turn first.
  const expired = new Promise((resolve) => {
    timer = setTimeout(() => setImmediate(resolve), ms);
  });
  await Promise.race([promise, expired]);
  clearTimeout(timer);
}
