import { describe, test } from "vitest";
import { available, needs } from "../../../../test/support/needs.ts";
import { psTable } from "../process/ps.ts";
import { probeNamespace } from "./namespace/probe.ts";
import { probeSystemd } from "./systemd/probe.ts";
import { cases } from "./testing/cases.ts";
import { applies, runCase } from "./testing/trial.ts";

const hasNamespace = available("a PID namespace", (await probeNamespace()).found !== null);
// Its absence is no failure: test/vm runs the same cases on a real systemd.
const hasSystemd = (await probeSystemd()).found !== null;

function conform(only, { table, among = cases } = {}) {
  const containment = { backend: only.systemd ? "systemd" : "watchdog", isIsolated: only.namespace };
  for (const each of among.filter((one) => applies(one, containment)))
    test.concurrent(each.name, () => runCase(each, { only, table }));
}

describe("watchdog", () => conform({ systemd: false, namespace: false }));

describe.skipIf(!needs("ps"))("watchdog on ps", () => {
  const among = cases.filter((each) => each.readsTable);
  conform({ systemd: false, namespace: false }, { table: psTable, among });
});

describe.skipIf(!hasNamespace)("watchdog in a PID namespace", () =>
  conform({ systemd: false, namespace: true }),
);

if (hasSystemd) describe("systemd", () => conform({ systemd: true, namespace: hasNamespace }));
