import type { ReactNode } from "react";

export function Problem({ error }: { error: Error | null }): ReactNode {
  if (!error) return null;
  return (
    <p className="problem" role="alert">
      {error.message}
    </p>
  );
}
