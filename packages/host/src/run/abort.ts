export function watchAbort(signal: AbortSignal | undefined): { happened: Promise<void>; dispose(): void } {
  let listener = (): void => {};
  const happened = new Promise<void>((resolve) => {
    listener = () => resolve();
  });
  if (signal?.aborted) listener();
  signal?.addEventListener("abort", listener);
  return { happened, dispose: () => signal?.removeEventListener("abort", listener) };
}
