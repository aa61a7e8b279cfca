import { chmod, mkdir } from "node:fs/promises";
import { createLogger, type Logger } from "./logger.ts";

export type Defer = (close: () => Promise<void>) => void;

/** Starts a process's parts in its state folder. Stopping, or failing to start, closes them in reverse. */
export async function startParts<Started>(
  home: string,
  start: (log: Logger, defer: Defer) => Promise<Started>,
): Promise<Started & { stop(): Promise<void> }> {
  const log = createLogger(home);
  const closers: (() => Promise<void>)[] = [];
  let stopping: Promise<void> | undefined;

  async function closeAll(): Promise<void> {
    for (const close of closers.toReversed())
      await close().catch((err: unknown) => log.error({ err }, "Stopping"));
  }

  try {
    await mkdir(home, { recursive: true, mode: 0o700 });
    await chmod(home, 0o700);
    const started = await start(log, (close) => void closers.push(close));
    return { ...started, stop: () => (stopping ??= closeAll()) };
  } catch (error) {
    await closeAll();
    throw error;
  }
}
