import type { Service } from "./settings.ts";

/** Where a run finds a service's port: `test-db` gives `TEST_DB_PORT`. */
export function portVariable(service: string): string {
  return `${service.toUpperCase().replaceAll("-", "_")}_PORT`;
}

export function describeService(name: string, { command, ready }: Service): string {
  return `${name}: ${command}${ready ? ` (ready: ${ready})` : ""}`;
}
