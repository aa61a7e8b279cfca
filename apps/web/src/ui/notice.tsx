import type { ReactNode } from "react";
import { useTitle } from "../shell/title.ts";

/** Stands in for a whole screen. */
export function Notice({ title, children }: { title: string; children: ReactNode }): ReactNode {
  useTitle(title);
  return (
    <div className="notice-screen">
      <h1>{title}</h1>
      {children}
    </div>
  );
}
