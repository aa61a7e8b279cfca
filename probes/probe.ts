import type { Context } from "./context.ts";

export type Probe = { name: string; fact: string; run(context: Context): Promise<Finding> };

export type Finding = {
  /** What was probed, with its version. */
  tool: string;
  saw: string[];
  holds: boolean;
};

/** Skips the probe that throws it. The message names the tool. */
export class MissingTool extends Error {
  override readonly name = "MissingTool";
}
