import assert from "node:assert/strict";
import { hold, MB, SHELL_HOG, sh, TIGHT } from "../children.ts";
import { assertHas, cancelOnOutput, withEnoughTime } from "../trial.ts";

const agent = { limits: TIGHT, outlivesChildren: true };

export const memoryCases = [
  ...[
    ["a hog", `trap "" TERM; exec ${SHELL_HOG}`],
    ["a hog grandchild whose parent would exit 0", `sh -c "${SHELL_HOG}; exit 0"; exit 0`],
  ].map(([name, script]) => ({
    name: `${name} is out of memory`,
    readsTable: true,
    async run({ attempt }) {
      const { ending, peakBytes } = await attempt(sh(script), { limits: TIGHT });
      assert.equal(ending, "out_of_memory");
      assert.ok(peakBytes > 0.9 * TIGHT.memoryBytes, `The peak was ${peakBytes}`);
    },
  })),
  {
    name: "reports the peak of a run under its cap",
    readsTable: true,
    run: ({ attempt }) =>
      withEnoughTime(async (ms) => {
        const { ending, peakBytes } = await attempt(sh(hold(30, ms / 1000)));
        assert.equal(ending, "exited");
        assert.ok(peakBytes > 30 * MB && peakBytes < 60 * MB, `The peak was ${peakBytes}`);
      }),
  },
  {
    name: "a command that turns hog when told to stop loses its grace",
    async run({ attempt, nap }) {
      const script = `trap "exec ${SHELL_HOG}" TERM; (echo up; exec sleep ${nap}) & wait`;
      const result = await attempt(sh(script), { ...cancelOnOutput(), limits: TIGHT });
      assertHas(result, { ending: "cancelled", exitCode: 137 });
    },
  },
  {
    name: "an agent that is itself the hog is out of memory",
    run: async ({ attempt }) =>
      assertHas(await attempt(sh(`exec ${SHELL_HOG}`), agent), { ending: "out_of_memory" }),
  },
  {
    name: "an agent outlives a child that was killed for its memory",
    readsTable: true,
    async run({ attempt }) {
      const result = await attempt(sh(`${SHELL_HOG}; echo $?; sleep 0.3; exit 3`), agent);
      assertHas(result, { ending: "exited", exitCode: 3, stdout: "137\n" });
    },
  },
];
