import fs from "node:fs";
import { setImmediate } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import {
  type Extension,
  PGlite,
  type QueryOptions,
  type Results,
  type Transaction,
  types,
} from "@electric-sql/pglite";
import { createLogger } from "../logger.ts";
import { preparedQueries } from "./prepared.ts";
import { SEARCH_PATH } from "./queue-pool.ts";
import { troubleOf } from "./trouble.ts";

/** Starts PGlite so that it is durable and shares the event loop. Both rest on internals, so it is pinned. */
export async function startPglite(dataFolder: string): Promise<TunedPglite> {
  // Optimising Postgres's WebAssembly takes two seconds of CPU at each start, and our queries are too short to gain.
  setFlagsFromString("--liftoff-only");
  const pglite = new TunedPglite({
    dataDir: `file://${dataFolder}`,
    extensions: { fsync },
    onStderr: exitOnPanic,
    // Its own go byte by byte, and take a gigabyte for ten megabytes.
    serializers: { [types.BYTEA]: (bytes: Uint8Array) => `\\x${Buffer.from(bytes).toString("hex")}` },
    parsers: { [types.BYTEA]: (text: string) => Buffer.from(text.slice(2), "hex") },
    startParams: [
      // -F turns fsync off, and fdatasync, the default method, does nothing in this build.
      ...PGlite.defaultStartParams.filter((param) => param !== "-F"),
      ...["-c", "wal_sync_method=fsync", "-c", `search_path=${SEARCH_PATH}`],
      // A plan that was made while a table was small is kept while it grows.
      ...["-c", "enable_seqscan=off"],
    ],
  });
  await pglite.waitReady;
  return pglite;
}

export class TunedPglite extends PGlite {
  /** How many have had their turn. */
  statements = 0;
  #run = preparedQueries(this);

  override async query<Row>(text: string, params?: unknown[], options?: QueryOptions): Promise<Results<Row>> {
    await this._checkReady();
    return this._runExclusiveTransaction(() => this.#run<Row>(text, params, options));
  }

  override transaction<T>(work: (tx: Transaction) => Promise<T>): Promise<T> {
    return super.transaction((tx) => {
      const { query } = tx;
      tx.query = (...args) => (tx.closed ? query(...args) : this.#run(...args));
      return work(tx);
    });
  }

  // Queries settle as microtasks, so a run of them would starve sockets and timers. The pause is inside
  // the mutex because queries that all paused before it would still run back to back.
  override _runExclusiveQuery<T>(run: () => Promise<T>): Promise<T> {
    return super._runExclusiveQuery(async () => {
      await setImmediate();
      this.statements += 1;
      return run();
    });
  }
}

/**
 * PGlite swallows the abort that follows a PANIC, and then spins without ever returning, so nothing can be
 * thrown from here. Only a new process, which replays the log, can go on.
 */
function exitOnPanic(line: string): boolean {
  const reason = /^(?:[^\]]*\] )?PANIC: +(.*)/.exec(line)?.[1];
  if (reason === undefined) return true;
  const cause = troubleOf(reason)?.message ?? reason;
  createLogger().fatal(`The embedded database had to stop, and has kept all that it committed. ${cause}`);
  process.exit(1);
}

type NodeFileSystem = {
  stream_ops: { fsync?: (stream: { nfd: number }) => number };
  tryFSOperation(operation: () => void): void;
};

// An extension, because that runs before Postgres starts, and crash recovery must sync too.
const fsync: Extension = {
  name: "fsync",
  setup: async (_pglite, options) => ({
    emscriptenOpts: { ...options, preRun: [...options.preRun, addFsync] },
  }),
};

function addFsync({ NODEFS }: { NODEFS: NodeFileSystem }): void {
  NODEFS.stream_ops.fsync = (stream) => {
    NODEFS.tryFSOperation(() => fs.fsyncSync(stream.nfd));
    return 0;
  };
}
