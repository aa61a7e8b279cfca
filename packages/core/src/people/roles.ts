/** Each can do all that those before it can. */
export const roles = ["viewer", "member", "approver", "admin"] as const;

export type Role = (typeof roles)[number];

/** The name is the person: tokens that share one are the same person. */
export type Person = { name: string; role: Role };

export const roleSummaries: Record<Role, string> = {
  viewer: "Reads tasks and projects.",
  member: "Submits tasks, and revises, replies to, rechecks and cancels their own.",
  approver: "Also approves, accepts, merges, chooses a task's commands, and acts on anyone's task.",
  admin: "Also manages projects, accounts, tokens and webhooks.",
};

export function hasRole({ role }: Person, needed: Role): boolean {
  return roles.indexOf(role) >= roles.indexOf(needed);
}

/** Null if they may. `action` starts the sentence, as in "Approving a plan". */
export function whyNotRole(person: Person, needed: Role, action: string): string | null {
  if (hasRole(person, needed)) return null;
  return `${action} needs the ${needed} role, and ${person.name} has the ${person.role} role. Ask an admin for another token, or someone who has that role.`;
}
