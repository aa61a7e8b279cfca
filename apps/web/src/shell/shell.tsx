import type { Caller } from "@shonin/core/api/responses";
import { needsPerson } from "@shonin/core/task/states";
import { type ReactNode, Suspense, useEffect, useRef } from "react";
import { Route, Switch, useLocation } from "wouter";
import { useOpenTasks } from "../api/task-lists.ts";
import { NotFound } from "../ui/not-found.tsx";
import { Boundary } from "./boundary.tsx";
import { Header } from "./header.tsx";
import { useKeys } from "./keys.ts";
import { useLiveFeed } from "./live.ts";
import { routes } from "./routes.tsx";
import styles from "./shell.module.css";
import { WaitingCount } from "./title.ts";

export function Shell({ caller }: { caller: Caller }): ReactNode {
  const [path, navigate] = useLocation();
  const { isLost } = useLiveFeed();
  const waiting = useOpenTasks().data?.filter((task) => needsPerson(task.state));
  const main = useRef<HTMLElement>(null);
  const shownPath = useRef(path);
  useKeys({ n: () => path !== "/new" && navigate("/new") });

  // As after a page load, a new screen starts at its top, for eyes and for screen readers.
  useEffect(() => {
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
      <main id="main" className={styles.main} ref={main} tabIndex={-1}>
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
