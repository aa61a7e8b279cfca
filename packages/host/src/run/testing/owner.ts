import { createRunner } from "../runner.ts";

const [backend, ledger, timeoutMs, ...argv] = process.argv.slice(2);
const only = { systemd: backend.includes("systemd"), namespace: backend.includes("namespace") };
const runner = await createRunner({ only, ledger, pollMs: 20, graceMs: 200 });
const result = await runner.run(
  {
    argv,
    cwd: ledger,
    env: { PATH: process.env.PATH },
    onOutput: (chunk) => void process.stdout.write(chunk),
  },
  { memoryBytes: 2 ** 31, timeoutMs: Number(timeoutMs) },
);
console.log(result.ending);
