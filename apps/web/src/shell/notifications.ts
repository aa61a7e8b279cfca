import type { LifecycleEvent } from "@shonin/core/api/events";
import type { Task } from "@shonin/core/api/task";
import { waitsFor } from "@shonin/core/people/attention";
import { whyNotDecide } from "@shonin/core/people/decisions";
import { adviseOnPark, needsAttention } from "@shonin/core/task/advice";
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
  // The inbox shows the same news, so a notification that fails is no loss.
  if (isNews(event) && isNotifying()) notify(event.taskId).catch(() => {});
}

function isNews(event: LifecycleEvent): boolean {
  if (event.type === "merge_finished") return event.status === "refused";
  if (event.type === "parked") return event.reason !== "paused";
  if (event.type === "plan_proposed") return event.plan.by === undefined;
  return event.type === "done" || event.type === "answered";
}

async function notify(id: string): Promise<void> {
  const task = await client.getTask(id);
  const title = [
    task.parked && adviseOnPark(task.parked).title,
    task.state === "awaiting_approval" && "A plan is ready",
    task.state === "done" && task.kind === "question" && "The question is answered",
    task.state === "done" && task.merge?.status === "refused" && `Not merged into ${task.merge.target}`,
    task.state === "done" && `Done: ${describeVerdict(task).label}`,
  ].find(Boolean);
  if (!title || !(await concernsCaller(task))) return;
  const tag = `${id}:${task.seq}`;
  const notification = new Notification(title, { body: headline(task.prompt), tag });
  notification.onclick = () => {
    window.focus();
    navigate(`/tasks/${id}`);
    notification.close();
  };
}

async function concernsCaller(task: Task): Promise<boolean> {
  const [caller, { settings }] = await Promise.all([client.whoAmI(), client.getProject(task.project)]);
  if (!caller) return false;
  return needsAttention(task)
    ? waitsFor(caller, task, settings)
    : whyNotDecide(caller, "reply", task, settings) === null;
}

function isSupported(): boolean {
  return "Notification" in window;
}
