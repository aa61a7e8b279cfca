import { type ReactNode, useState } from "react";
import { useSearchParams } from "wouter";
import { useAction } from "../../api/action.ts";
import { client } from "../../api/client.ts";
import { queries, sessionKey } from "../../api/queries.ts";
import { useTitle } from "../../shell/title.ts";
import { Problem } from "../../ui/problem.tsx";
import { Ending } from "./ending.tsx";
import styles from "./sign-in.module.css";

export function SignInScreen(): ReactNode {
  useTitle("Sign in");
  const [search, setSearch] = useSearchParams();
  const [token, setToken] = useState("");
  const hasExpired = search.get("link") === "expired";
  const signIn = useAction({
    mutationFn: async () => {
      if (token.trim() === "") throw new Error("Paste a token first, or run `shonin open`.");
      return client.signIn(token);
    },
    onSuccess: (caller) => {
      if (hasExpired) setSearch({}, { replace: true });
      queries.setQueryData(sessionKey, caller);
    },
  });

  return (
    <main className={`stack ${styles.screen}`}>
      <img src="/icon.svg" alt="" width={36} height={36} />
      <h1>Sign in to shonin</h1>
      <Ending />
      {hasExpired && signIn.isIdle && (
        <p className="callout" role="alert">
          That link has expired, or was already used. Each link works once.
        </p>
      )}
      <p className="muted">
        Run <code>shonin open</code> in a terminal, and it signs this browser in. Or paste the token that you
        were given.
      </p>
      <form
        className="labelled"
        onSubmit={(event) => {
          event.preventDefault();
          signIn.mutate();
        }}
      >
        <label htmlFor="token">Token</label>
        <input
          id="token"
          className="field"
          type="password"
          autoComplete="off"
          value={token}
          onChange={(event) => setToken(event.target.value)}
        />
        <Problem error={signIn.error} />
        <button type="submit" className="button primary">
          Sign in
        </button>
      </form>
    </main>
  );
}
