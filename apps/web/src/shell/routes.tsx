import type { Role } from "@shonin/core/people/roles";
import { lazy, type ReactNode } from "react";
import { InboxScreen } from "../screens/inbox/inbox-screen.tsx";

const TaskScreen = lazy(() => import("../screens/task/task-screen.tsx"));
const NewTaskScreen = lazy(() => import("../screens/new-task/new-task-screen.tsx"));
const BacklogScreen = lazy(() => import("../screens/backlog/backlog-screen.tsx"));
const StatsScreen = lazy(() => import("../screens/stats/stats-screen.tsx"));
const ProjectsScreen = lazy(() => import("../screens/projects/projects-screen.tsx"));
const ProjectScreen = lazy(() => import("../screens/projects/project-screen.tsx"));
const AccountsScreen = lazy(() => import("../screens/accounts/accounts-screen.tsx"));
const WorkersScreen = lazy(() => import("../screens/workers/workers-screen.tsx"));
const TokensScreen = lazy(() => import("../screens/tokens/tokens-screen.tsx"));

type Screen = {
  path: string;
  /** Its link in the header, if it has one. */
  nav?: string;
  /** Who is shown that link. Everyone by default. */
  role?: Role;
  render: (params: Record<string, string | undefined>) => ReactNode;
};

/** The daemon serves the page only at the paths in its http/page.ts, so a new one goes there too. */
export const routes: Screen[] = [
  { path: "/", nav: "Inbox", render: () => <InboxScreen /> },
  { path: "/new", render: () => <NewTaskScreen /> },
  { path: "/tasks/:id", render: ({ id = "" }) => <TaskScreen id={id} /> },
  { path: "/backlog", nav: "Backlog", render: () => <BacklogScreen /> },
  { path: "/stats", nav: "Stats", render: () => <StatsScreen /> },
  { path: "/projects", nav: "Projects", render: () => <ProjectsScreen /> },
  { path: "/projects/:id", render: ({ id = "" }) => <ProjectScreen id={id} /> },
  { path: "/accounts", nav: "Accounts", render: () => <AccountsScreen /> },
  { path: "/workers", nav: "Workers", render: () => <WorkersScreen /> },
  { path: "/tokens", nav: "Tokens", role: "admin", render: () => <TokensScreen /> },
];
