import type { Mutant } from "@shonin/core/api/checks";
import { inert } from "@shonin/core/text/clean";
import type { ReactNode } from "react";

/** A small change to a line that no test noticed. */
export function Survivor({ mutant: { line, mutated } }: { mutant: Mutant }): ReactNode {
  const code = inert(mutated.trim());
  return (
    <div className="review-comment" data-kind="survivor">
      <p className="amber">
        No test fails when line {line} {code === "" ? "is removed." : "becomes:"}
      </p>
      {code !== "" && <pre>{code}</pre>}
    </div>
  );
}
