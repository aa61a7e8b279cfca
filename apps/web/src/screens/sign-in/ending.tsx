import { sessionEndings } from "@shonin/core/api/session";
import { type ReactNode, useEffect, useState } from "react";
import { client } from "../../api/client.ts";
import { isSignedOut } from "../../api/queries.ts";
import { forgetDrafts, hasOwner } from "../../shell/owner.ts";

const lapsed =
  "Your session has ended. A sign-in lasts for 30 days, or until the browser's cookies are cleared.";

/** Why a person who did not sign out is here. After an expiry their drafts wait for them. */
export function Ending(): ReactNode {
  const [reason, setReason] = useState<string | null>(null);
  useEffect(() => {
    // They may have signed out in another tab, which cannot reach this one's drafts.
    if (!hasOwner()) return forgetDrafts();
    let isShown = true;
    // `whoAmI` only answers null. A refusal carries the cause.
    client.listProjects({ limit: 1 }).catch((error: Error) => {
      if (!isShown || !isSignedOut(error)) return;
      if (error.message === sessionEndings.revoked) forgetDrafts();
      setReason(Object.values(sessionEndings).includes(error.message) ? error.message : lapsed);
    });
    return () => {
      isShown = false;
    };
  }, []);
  return (
    reason && (
      <p className="callout" role="status">
        {reason}
      </p>
    )
  );
}
