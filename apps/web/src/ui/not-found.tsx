import type { ReactNode } from "react";
import { Link } from "wouter";
import { Notice } from "./notice.tsx";

export function NotFound({ what }: { what: string }): ReactNode {
  return (
    <Notice title="Not found">
      <p>There is no {what} at this address.</p>
      <Link className="button" href="/">
        Back to your tasks
      </Link>
    </Notice>
  );
}
