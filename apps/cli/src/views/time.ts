import { describeAge } from "@shonin/core/text/age";

export function ago(time: string): string {
  return describeAge(Date.now() - Date.parse(time));
}

/** As a stopwatch shows it: 0:07, 12:40, 1:02:03. */
export function stopwatch(ms: number): string {
  const seconds = Math.max(0, Math.floor(ms / 1000));
  const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
  const two = (count: number): string => String(count).padStart(2, "0");
  return `${hours > 0 ? `${hours}:${two(minutes)}` : minutes}:${two(seconds % 60)}`;
}
