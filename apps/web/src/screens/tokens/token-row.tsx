import type { Token } from "@shonin/core/api/tokens";
import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { client } from "../../api/client.ts";
import { Problem } from "../../ui/problem.tsx";
import styles from "./tokens.module.css";

type Props = { token: Token; isOwn: boolean; onRevoked: () => unknown };

const day = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });

export function TokenRow({ token, isOwn, onRevoked }: Props): ReactNode {
  const [isAsking, setAsking] = useState(false);
  const revoke = useMutation({
    mutationFn: () => client.revokeToken(token.id),
    onSuccess: onRevoked,
    onSettled: () => setAsking(false),
  });
  return (
    <li className={styles.token}>
      <div>
        <strong>{token.name}</strong> <span className="badge">{token.role}</span>
        <p className="muted">
          <code>{token.id}</code> · {describeLife(token)}
          {isOwn && " · You are signed in with it"}
        </p>
      </div>
      {token.state === "live" && (
        <div className={styles.actions}>
          <button
            type="button"
            className="button"
            aria-expanded={isAsking}
            onClick={() => setAsking(!isAsking)}
          >
            {isAsking ? "Keep it" : "Revoke"}
            <span className="visually-hidden"> ({token.name})</span>
          </button>
          {isAsking && (
            <button
              type="button"
              className="button primary"
              // It appears under the pointer, where the second half of a double click would land.
              onClick={({ detail }) => detail < 2 && revoke.mutate()}
            >
              {isOwn ? "Revoke and sign out" : "Revoke for good"}
            </button>
          )}
        </div>
      )}
      <Problem error={revoke.error} />
    </li>
  );
}

function describeLife({ state, expiresAt, revokedBy }: Token): string {
  if (state === "revoked") return `Revoked by ${revokedBy}`;
  if (expiresAt === null) return "Never expires";
  return `${state === "live" ? "Expires" : "Expired"} ${day.format(new Date(expiresAt))}`;
}
