import { whyNotRole } from "@shonin/core/people/roles";
import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useCaller } from "../../api/caller.ts";
import { client } from "../../api/client.ts";
import { useTitle } from "../../shell/title.ts";
import { Problem } from "../../ui/problem.tsx";
import { CreateToken } from "./create-token.tsx";
import { TokenRow } from "./token-row.tsx";

export default function TokensScreen(): ReactNode {
  useTitle("Tokens");
  const caller = useCaller();
  if (!caller) return null;
  const refusal = whyNotRole(caller, "admin", "Managing tokens");
  return (
    <div className="stack">
      <h1>Tokens</h1>
      {refusal ? <p className="callout">{refusal}</p> : <Tokens ownId={caller.id} />}
    </div>
  );
}

function Tokens({ ownId }: { ownId: string }): ReactNode {
  const { data, error, refetch } = useQuery({ queryKey: ["tokens"], queryFn: client.listTokens });
  const liveFirst = [...(data?.items ?? [])].sort(
    (a, b) => Number(b.state === "live") - Number(a.state === "live"),
  );
  return (
    <>
      <CreateToken onCreated={refetch} />
      <Problem error={error} />
      {data && (
        <ul className="card rows" aria-label="Tokens">
          {liveFirst.map((token) => (
            <TokenRow key={token.id} token={token} isOwn={token.id === ownId} onRevoked={refetch} />
          ))}
        </ul>
      )}
    </>
  );
}
