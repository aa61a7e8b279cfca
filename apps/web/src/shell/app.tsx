import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { client } from "../api/client.ts";
import { sessionKey } from "../api/queries.ts";
import { SignInScreen } from "../screens/sign-in/sign-in-screen.tsx";
import { Notice } from "../ui/notice.tsx";
import { claimDrafts } from "./owner.ts";
import { Shell } from "./shell.tsx";

export function App(): ReactNode {
  const { data: caller, failureReason } = useQuery({
    queryKey: sessionKey,
    queryFn: client.whoAmI,
    retry: true,
    retryDelay: 1000,
  });
  if (caller) {
    // An effect would come after the first screen had read the last person's drafts.
    claimDrafts(caller.name);
    return <Shell key={caller.id} caller={caller} />;
  }
  if (caller === null) return <SignInScreen />;
  if (!failureReason) return null;
  return (
    <main>
      <Notice title="Waiting for the daemon">
        <p>{failureReason.message} This page keeps trying.</p>
      </Notice>
    </main>
  );
}
