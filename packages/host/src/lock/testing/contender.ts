import { createInterface } from "node:readline";
import { acquireLock, LockHeldError } from "../lock.ts";

console.log("ready");
for await (const path of createInterface(process.stdin)) {
  try {
    await acquireLock(path);
    console.log(`holder ${process.pid}`);
  } catch (error) {
    console.log(error instanceof LockHeldError ? `refused ${error.pid}` : String(error));
  }
}
