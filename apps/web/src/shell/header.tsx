import type { Caller } from "@shonin/core/api/responses";
import { hasRole } from "@shonin/core/people/roles";
import { LogOut, Plus } from "lucide-react";
import type { ReactNode } from "react";
import { Link, useLocation } from "wouter";
import { useAction } from "../api/action.ts";
import { client } from "../api/client.ts";
import { announceSignOut } from "../api/feed.ts";
import { forgetSession } from "../api/queries.ts";
import { Problem } from "../ui/problem.tsx";
import styles from "./header.module.css";
import { forgetDrafts } from "./owner.ts";
import { routes } from "./routes.tsx";
import { Shortcuts } from "./shortcuts.tsx";

export function Header({ caller }: { caller: Caller }): ReactNode {
  const [here] = useLocation();
  const signOut = useAction({
    mutationFn: client.signOut,
    onSuccess: () => {
      forgetDrafts();
      announceSignOut();
      forgetSession();
    },
  });
  const isWithin = (path: string): boolean => here === path || here.startsWith(`${path}/`);

  return (
    <header className={styles.header}>
      <div className={styles.bar}>
        <Link className={styles.mark} href="/" aria-label="shonin">
          <img src="/icon.svg" alt="" width={22} height={22} />
          <span>shonin</span>
        </Link>
        <nav className={styles.nav} aria-label="Main">
          {routes
            .filter(({ nav, role = "viewer" }) => nav && hasRole(caller, role))
            .map(({ path, nav }) => (
              <Link key={path} href={path} aria-current={isWithin(path) ? "page" : undefined}>
                {nav}
              </Link>
            ))}
        </nav>
        <div className={styles.wide}>
          <Shortcuts />
        </div>
        {hasRole(caller, "member") && (
          <Link className="button" href="/new" aria-label="New task">
            <Plus size={14} aria-hidden />
            <span className={styles.wide}>New task</span>
          </Link>
        )}
        <span className={`${styles.caller} ${styles.wide}`}>
          <span className="visually-hidden">Signed in as </span>
          {caller.name}
        </span>
        <button
          type="button"
          className={`button quiet ${styles.signOut}`}
          aria-label="Sign out"
          title={`Signed in as ${caller.name} (${caller.role})`}
          onClick={() => signOut.mutate()}
        >
          <LogOut size={16} aria-hidden />
          <span>Sign out</span>
        </button>
      </div>
      <Problem error={signOut.error} />
    </header>
  );
}
