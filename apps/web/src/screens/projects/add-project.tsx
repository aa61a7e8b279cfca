import type { Project } from "@shonin/core/api/responses";
import { type ReactNode, useState } from "react";
import { useAction } from "../../api/action.ts";
import { client } from "../../api/client.ts";
import { projectsKey } from "../../api/projects.ts";
import { queries } from "../../api/queries.ts";
import { Problem } from "../../ui/problem.tsx";
import styles from "./projects.module.css";

export function AddProject({ onAdded }: { onAdded?: (project: Project) => void }): ReactNode {
  const [text, setText] = useState("");
  const add = useAction({
    mutationFn: async (repo: string) => {
      if (repo === "") throw new Error("Give a path or a git URL first.");
      return client.createProject({ repo });
    },
    onSuccess: () => queries.invalidateQueries({ queryKey: projectsKey }),
  });
  return (
    <form
      className={`card labelled ${styles.add}`}
      onSubmit={(event) => {
        event.preventDefault();
        add.mutate(text.trim(), { onSuccess: onAdded });
      }}
    >
      <label htmlFor="repo">Repository</label>
      <div className={styles.inline}>
        <input
          id="repo"
          className="field"
          aria-describedby="repo-hint"
          autoCapitalize="off"
          spellCheck={false}
          value={text}
          onChange={({ target }) => setText(target.value)}
        />
        <button type="submit" className="button primary">
          {add.isPending ? "Fetching…" : "Add project"}
        </button>
      </div>
      <p id="repo-hint" className="muted">
        An absolute path on the daemon's machine, or a git URL.
      </p>
      <Problem error={add.error} />
    </form>
  );
}
