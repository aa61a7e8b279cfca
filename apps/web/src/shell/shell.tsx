import type { Caller } from "@shonin/core/api/responses";
import { useIsMutating } from "@tanstack/react-query";
import { type ReactNode, Suspense, useLayoutEffect, useRef } from "react";
import { Route, Switch, useLocation } from "wouter";
import { useRole, useWaitsForCaller } from "../api/caller.ts";
import { useOpenTasks } from "../api/task-lists.ts";
import { NotFound } from "../ui/not-found.tsx";
import { Boundary } from "./boundary.tsx";
import { useKeptFocus } from "./focus.ts";
import { Header } from "./header.tsx";
import { useKeys } from "./keys.ts";
import { useLiveFeed } from "./live.ts";
import { routes } from "./routes.tsx";
import styles from "./shell.module.css";
import { WaitingCount } from "./title.ts";

export function Shell({ caller }: { caller: Caller }): ReactNode {
  const [path, navigate] = useLocation();
  const { isLost } = useLiveFeed();
  const waitsForCaller = useWaitsForCaller();
  const waiting = useOpenTasks().data?.filter(waitsForCaller);
  const mayStart = useRole("member");
  const main = useRef<HTMLElement>(null);
  const shownPath = useRef(path);
  const isSending = useIsMutating() > 0;
  useKeys({
    n: () => mayStart && path !== "/new" && navigate("/new"),
    Escape: () => path !== "/" && navigate("/"),
  });
  useKeptFocus(main);

  // As after a page load, a new screen starts at its top, for eyes and for screen readers.
  useLayoutEffect(() => {
    if (shownPath.current === path) return;
    shownPath.current = path;
    scrollTo(0, 0);
    if (!main.current?.contains(document.activeElement)) main.current?.focus({ preventScroll: true });
  }, [path]);

  return (
    <WaitingCount value={waiting?.length ?? 0}>
      <a className={`button ${styles.skip}`} href="#main">
        Skip to content
      </a>
      <Header caller={caller} />
      {isLost && (
        <p className={styles.lost} role="status">
          <strong>Connection lost.</strong> What you see may be out of date. Reconnecting…
        </p>
      )}
      <div role="status">{isSending && <p className={styles.sending}>Waiting for the daemon…</p>}</div>
      <main id="main" className={styles.main} ref={main} tabIndex={-1} data-sending={isSending}>
        <Boundary key={path}>
          <Suspense>
            <Switch>
              {routes.map((route) => (
                <Route key={route.path} path={route.path}>
                  {route.render}
                </Route>
              ))}
              <Route>
                <NotFound what="page" />
              </Route>
            </Switch>
          </Suspense>
        </Boundary>
      </main>
    </WaitingCount>
  );
}
