import type { IssuedToken } from "@shonin/core/api/tokens";
import { type Role, roleSummaries, roles } from "@shonin/core/people/roles";
import { type ReactNode, useState } from "react";
import { useAction } from "../../api/action.ts";
import { client } from "../../api/client.ts";
import { Problem } from "../../ui/problem.tsx";
import { CopyButton } from "../task/parts/copy-button.tsx";
import styles from "./tokens.module.css";

const lifetimes = {
  "7d": "In 7 days",
  "30d": "In 30 days",
  "90d": "In 90 days",
  "365d": "In a year",
  "": "Never",
};

export function CreateToken({ onCreated }: { onCreated: () => unknown }): ReactNode {
  const [name, setName] = useState("");
  const [fullName, setFullName] = useState("");
  const [email, setEmail] = useState("");
  const [role, setRole] = useState<Role>("member");
  const [lifetime, setLifetime] = useState("90d");
  const create = useAction({
    mutationFn: () =>
      client.createToken({
        name: name.trim(),
        role,
        fullName: fullName.trim() || undefined,
        email: email.trim() || undefined,
        expiresIn: lifetime || undefined,
      }),
    onSuccess: onCreated,
    // The answer holds the secret.
    gcTime: 0,
  });
  if (create.data) {
    const finish = (): void => {
      setName("");
      setFullName("");
      setEmail("");
      create.reset();
    };
    return <Issued issued={create.data} onDone={finish} />;
  }
  return (
    <form
      className={`card ${styles.panel}`}
      onSubmit={(event) => {
        event.preventDefault();
        create.mutate();
      }}
    >
      <div className={styles.fields}>
        <div className="labelled">
          <label htmlFor="token-name">Name</label>
          <input
            id="token-name"
            className="field"
            autoCapitalize="off"
            autoComplete="off"
            spellCheck={false}
            value={name}
            onChange={({ target }) => setName(target.value)}
          />
        </div>
        <div className="labelled">
          <label htmlFor="token-role">Role</label>
          <select
            id="token-role"
            className="field"
            aria-describedby="token-role-hint"
            value={role}
            onChange={({ target }) => setRole(target.value as Role)}
          >
            {roles.map((each) => (
              <option key={each}>{each}</option>
            ))}
          </select>
        </div>
        <div className="labelled">
          <label htmlFor="token-expiry">Expires</label>
          <select
            id="token-expiry"
            className="field"
            value={lifetime}
            onChange={({ target }) => setLifetime(target.value)}
          >
            {Object.entries(lifetimes).map(([value, label]) => (
              <option key={value} value={value}>
                {label}
              </option>
            ))}
          </select>
        </div>
        <div className={`labelled ${styles.fullName}`}>
          <label htmlFor="token-full-name">Commit author (optional)</label>
          <input
            id="token-full-name"
            className="field"
            placeholder="Jane Doe"
            autoComplete="off"
            value={fullName}
            onChange={({ target }) => setFullName(target.value)}
          />
        </div>
        <div className={`labelled ${styles.email}`}>
          <label htmlFor="token-email">Author's email (optional)</label>
          <input
            id="token-email"
            className="field"
            inputMode="email"
            autoCapitalize="off"
            autoComplete="off"
            spellCheck={false}
            value={email}
            onChange={({ target }) => setEmail(target.value)}
          />
        </div>
        <button type="submit" className="button primary">
          Create token
        </button>
      </div>
      <p id="token-role-hint" className="muted">
        {role}: {roleSummaries[role]} Tokens that share a name are one person.
      </p>
      <Problem error={create.error} />
    </form>
  );
}

function Issued({ issued, onDone }: { issued: IssuedToken; onDone: () => void }): ReactNode {
  return (
    <section className={`card ${styles.panel}`} aria-label="New token">
      <p role="status">
        Copy the token for <strong>{issued.name}</strong> now. It is not shown again.
      </p>
      <code className={styles.secret}>{issued.token}</code>
      <p className="muted">
        Its holder signs in here with it, or runs{" "}
        <code>shonin login {issued.publicUrl ?? location.origin}</code>
      </p>
      <div className={styles.actions}>
        <CopyButton label="Copy token" text={issued.token} />
        <button type="button" className="button quiet" onClick={onDone}>
          Done
        </button>
      </div>
    </section>
  );
}
