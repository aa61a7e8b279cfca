import type { LifecycleEvent } from "@shonin/core/api/events";
import { parkAdvice } from "@shonin/core/task/advice";
import { describeVerdict } from "@shonin/core/verification/verdict";
import { navigate } from "wouter/use-browser-location";
import { client } from "../api/client.ts";
import { headline } from "../ui/headline.ts";
import { recall, remember } from "./storage.ts";

export function isNotifying(): boolean {
  return isSupported() && Notification.permission === "granted" && recall("localStorage", "notify") === "on";
}

/** Throws the reason if notifications cannot be turned on. */
export async function startNotifying(): Promise<void> {
  if (!isSecureContext) throw new Error("Browsers allow notifications only over HTTPS or on localhost.");
  if (!isSupported()) throw new Error("This browser does not support notifications.");
  if ((await Notification.requestPermission()) !== "granted")
    throw new Error("Notifications are blocked. Allow them in the browser's settings for this site.");
  if (!remember("localStorage", "notify", "on"))
    throw new Error("The choice cannot be saved. Allow this site to store data.");
}

export function stopNotifying(): void {
  remember("localStorage", "notify", "off");
}

export function notifyOf(event: LifecycleEvent): void {
  const isNews = event.type === "plan_proposed" || event.type === "parked" || event.type === "done";
  // The inbox shows the same news, so a notification that fails is no loss.
  if (isNews && isNotifying()) notify(event.taskId).catch(() => {});
}

async function notify(id: string): Promise<void> {
  const task = await client.getTask(id);
  const title = [
    task.parked && parkAdvice[task.parked.reason].title,
    task.state === "awaiting_approval" && "A plan is ready",
    task.state === "done" && `Done: ${describeVerdict(task).label}`,
  ].find(Boolean);
  if (!title) return;
  const tag = `${id}:${task.seq}`;
  const notification = new Notification(title, { body: headline(task.prompt), tag });
  notification.onclick = () => {
    window.focus();
    navigate(`/tasks/${id}`);
    notification.close();
  };
}

function isSupported(): boolean {
  return "Notification" in window;
}
