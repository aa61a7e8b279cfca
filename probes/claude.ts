import { offlineEnvironment } from "@shonin/scripted-model/environment";
import { type Script, startScriptedModel } from "@shonin/scripted-model/server";
import { type Context, jsonLines } from "./context.ts";
import { pinnedBinary } from "./tools.ts";

type Event = { type: string; subtype?: string };
type Init = Event & { claude_code_version: string; tools: string[] };
type Result = Event & {
  session_id: string;
  result: string;
  total_cost_usd: number;
  usage: { input_tokens: number };
  [field: string]: unknown;
};

export type Turn = { tool: string; exitCode: number | null; events: Event[]; init: Init; result: Result };

/** One `claude -p` of the pinned binary, against a scripted model on loopback. */
export async function runClaude(context: Context, script: Script, args: string[] = []): Promise<Turn> {
  const claude = pinnedBinary("agents");
  const model = await startScriptedModel(script);
  try {
    const ran = await context.run(
      [claude, "-p", "--output-format", "stream-json", "--verbose", "--permission-mode", "default", ...args],
      { env: offlineEnvironment({ url: model.url, home: context.folder }), stdin: "Do the task." },
    );
    const events = jsonLines<Event>(ran);
    const init = events.find((event): event is Init => event.subtype === "init");
    const result = events.find((event): event is Result => event.type === "result");
    if (!init || !result) throw new Error(`Expected an init and a result event; got ${ran.stdout}`);
    return { tool: `Claude Code ${init.claude_code_version}`, exitCode: ran.exitCode, events, init, result };
  } finally {
    await model.close();
  }
}
