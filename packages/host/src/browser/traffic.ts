import { setTimeout as sleep } from "node:timers/promises";
import type { Page, Request } from "playwright-core";
import { type Defect, pageError } from "./defect.ts";
import { blockedError } from "./launch.ts";

export type Traffic = {
  /** Returns once no request has begun or ended for a moment, or after `limitMs`. */
  untilQuiet(limitMs: number): Promise<void>;
  /** Adds the page's errors to `defects`, and drops what only a blocked request caused. */
  complete(defects: Defect[]): Defect[];
};

const quietMs = 300;
const needed: Record<string, string> = { script: "a script", stylesheet: "a style sheet" };

export function watchTraffic(page: Page, isConfined: boolean): Traffic {
  const open = new Set<Request>();
  const blocked = new Map<string, string>();
  const errors: Defect[] = [];
  let lastChange = Date.now();

  page.on("request", (request) => {
    if (!["eventsource", "media"].includes(request.resourceType())) open.add(request);
    lastChange = Date.now();
  });
  page.on("requestfinished", close);
  page.on("requestfailed", (request) => {
    close(request);
    const cause = request.failure()?.errorText ?? "";
    const what = needed[request.resourceType()];
    if (isConfined && cause.includes(blockedError)) {
      for (let hop: Request | null = request; hop; hop = hop.redirectedFrom()) {
        blocked.set(hop.url(), request.resourceType());
      }
    } else if (what && !cause.includes("ABORTED") && isOwn(request)) {
      errors.push(pageError(`could not load ${what} (${cause})`, request.url()));
    }
  });
  page.on("response", (response) => {
    const request = response.request();
    const status = response.status();
    if (response.headers()["content-type"]?.includes("event-stream")) close(request);
    if (status < 400 || !isOwn(request)) return;
    const what = needed[request.resourceType()];
    if (what) errors.push(pageError(`got HTTP ${status} for ${what}`, request.url()));
    else if (request.isNavigationRequest()) errors.push(pageError(`was served with HTTP ${status}`));
  });
  page.on("pageerror", ({ name, message }) => {
    const text = [name, message.split("\n")[0]].filter(Boolean).join(": ");
    if (errors.length < 200) errors.push(pageError(`threw an uncaught ${text}`));
  });

  return {
    async untilQuiet(limitMs: number): Promise<void> {
      const end = Date.now() + limitMs;
      do await sleep(50);
      while (Date.now() < end && (open.size > 0 || Date.now() - lastChange < quietMs));
    },
    complete(defects: Defect[]): Defect[] {
      // A timer throws as often as there was time for, which is no count to compare.
      const distinct = new Map(errors.map((error) => [`${error.problem} ${error.resource}`, error]));
      return [...distinct.values(), ...defects].filter((defect) => !followsFromBlock(defect));
    },
  };

  function close(request: Request): void {
    if (open.delete(request)) lastChange = Date.now();
  }

  function isOwn(request: Request): boolean {
    try {
      return request.frame() === page.mainFrame();
    } catch {
      // A service worker's request has no frame.
      return false;
    }
  }

  function followsFromBlock({ kind, problem, resource }: Defect): boolean {
    if (resource !== null) return blocked.has(resource.replace(/#.*/, ""));
    if (kind !== "page_error" || blocked.size === 0) return false;
    const lacksScript = [...blocked.values()].includes("script") && problem.includes("is not defined");
    return lacksScript || /Failed to fetch|Network ?Error|Failed to load/.test(problem);
  }
}
