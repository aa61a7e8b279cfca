import { forgetAllBut, recall, remember } from "./storage.ts";

const areas = ["localStorage", "sessionStorage"] as const;
/** These belong to the browser. Whatever else is stored belongs to a person. */
const impersonal = ["key", "notify", "side-by-side"];
const listeners: (() => void)[] = [];
let owner: string | null = null;

/** Drops what anyone else has left. Each tab has a sessionStorage of its own, so each area names its owner. */
export function claimDrafts(name: string): void {
  if (owner === name) return;
  owner = name;
  for (const listener of listeners) listener();
  for (const area of areas) {
    if (recall(area, "owner") !== name) forgetAllBut(area, impersonal);
    remember(area, "owner", name);
  }
}

export function forgetDrafts(): void {
  owner = null;
  for (const listener of listeners) listener();
  for (const area of areas) forgetAllBut(area, impersonal);
}

/** Whether somebody signed in here, and has not signed out. */
export function hasOwner(): boolean {
  return recall("localStorage", "owner") !== null;
}

/** For drafts that are held in memory too. */
export function onNewOwner(forget: () => void): void {
  listeners.push(forget);
}
