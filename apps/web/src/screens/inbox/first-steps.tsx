import type { ReactNode } from "react";
import { Link } from "wouter";
import { useRole } from "../../api/caller.ts";
import styles from "./first-steps.module.css";

const steps = {
  "Describe the change": "Say what you want. The agent reads the code and writes a plan.",
  "Approve the plan": "Nothing is changed until you do. Send it back with a note if it is not right.",
  "The server runs the tests": "It does not take the agent's word. You get a branch, and the evidence.",
};

export function FirstSteps({ project }: { project?: string }): ReactNode {
  const mayStart = useRole("member");
  return (
    <section className={`card ${styles.card}`}>
      <h2>{project ? "No tasks in this project yet" : "No tasks yet"}</h2>
      <ol>
        {Object.entries(steps).map(([title, text]) => (
          <li key={title}>
            <h3>{title}</h3>
            <p className="muted">{text}</p>
          </li>
        ))}
      </ol>
      {mayStart && (
        <Link className="button primary" href={project ? `/new?${new URLSearchParams({ project })}` : "/new"}>
          Describe a task
        </Link>
      )}
    </section>
  );
}
