import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { sh } from "../children.ts";
import { assertHas } from "../trial.ts";

function furnish(folder) {
  const at = (path) => join(folder, path);
  for (const path of ["home/own", "home/tools", "home/other", "checkout"])
    mkdirSync(at(path), { recursive: true });
  for (const path of ["home/token", "home/tools/tool", "checkout/file", "secret"])
    writeFileSync(at(path), `echo ${path}\n`, { mode: 0o755 });
  symlinkSync(at("home"), at("link"));
  const view = {
    writable: [at("link/own"), at("absent")],
    readOnly: [at("home/tools"), at("checkout")],
    hidden: [at("link"), at("secret"), at("absent")],
  };
  return { at, options: { view, cwd: at("link/own") } };
}

export const isolationCases = [
  {
    name: "cannot see or signal a process outside",
    async run({ attempt, nap }) {
      const outsider = spawn("sleep", [nap]);
      const exited = once(outsider, "exit");
      try {
        const script = `kill -0 ${outsider.pid} || echo unreachable; [ -e /proc/${outsider.pid} ] || echo unseen`;
        assertHas(await attempt(sh(script)), { stdout: "unreachable\nunseen\n" });
      } finally {
        outsider.kill();
        await exited;
      }
    },
  },
  {
    name: "a signal to its own process group spares the wrappers",
    async run({ attempt }) {
      const result = await attempt(sh('trap "" TERM; kill -TERM 0; sleep 0.1; exit 3'));
      assertHas(result, { ending: "exited", exitCode: 3 });
    },
  },
  {
    name: "hidden, read-only and writable paths hold, even after an umount",
    async run({ attempt, folder }) {
      const { at, options } = furnish(folder);
      const script = `
        umount -l ../../checkout; umount -l ../../secret
        ls ..; cat ../token ../../secret ../tools/tool ../../checkout/file
        touch made ../tools/made ../../checkout/made ../../made`;
      const { stdout } = await attempt(sh(script), options);
      assert.equal(stdout, "own\ntools\necho home/tools/tool\necho checkout/file\n");
      const written = ["home/own", "home/tools", "checkout", "."].filter((path) =>
        readdirSync(at(path)).includes("made"),
      );
      assert.deepEqual(written, ["home/own", "."]);
    },
  },
  {
    name: "a program or a folder that is out of view does not start",
    async run({ attempt, folder }) {
      const { at, options } = furnish(folder);
      const program = await attempt([at("home/token")], options);
      const cwd = await attempt(["true"], { ...options, cwd: at("home/other") });
      for (const result of [program, cwd])
        assertHas(result, { ending: "not_started", exitCode: null, stderr: "" });
      assert.match(program.error, /out of this command's view/);
      assert.match(cwd.error, /bwrap: .*other/);
    },
  },
].map((each) => ({ ...each, needs: "namespace" }));
