import type { Token } from "@shonin/core/api/tokens";
import { type ReactNode, useState } from "react";
import { useAction } from "../../api/action.ts";
import { client } from "../../api/client.ts";
import { Problem } from "../../ui/problem.tsx";
import { Ago } from "../../ui/time.tsx";
import styles from "./tokens.module.css";

type Props = { token: Token; isOwn: boolean; onRevoked: () => unknown };

const day = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });

export function TokenRow({ token, isOwn, onRevoked }: Props): ReactNode {
  const [isAsking, setAsking] = useState(false);
  const revoke = useAction({
    mutationFn: () => client.revokeToken(token.id),
    onSuccess: onRevoked,
    onSettled: () => setAsking(false),
  });
  return (
    <li className={styles.token}>
      <div>
        <strong>{token.name}</strong> <span className="badge">{token.role}</span>{" "}
        <code className="muted">{token.id}</code>
        <p className="muted">
          Made {day.format(new Date(token.createdAt))}
          {token.createdBy && ` by ${token.createdBy}`} ·{" "}
          {token.lastUsedAt ? (
            <>
              Last used <Ago at={token.lastUsedAt} />
            </>
          ) : (
            "Never used"
          )}{" "}
          · {describeLife(token)}
          {token.fullName && ` · ${token.fullName}`}
          {token.email && ` · ${token.email}`}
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
            <button type="button" className="button primary" onClick={() => revoke.mutate()}>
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
