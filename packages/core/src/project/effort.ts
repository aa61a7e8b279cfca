export const efforts = ["low", "medium", "high", "xhigh", "max"] as const;

/** The next effort up. Null stands for the agent CLI's own default, whose level is not known here. */
export function raiseEffort(effort: string | null): string {
  const index = (efforts as readonly (string | null)[]).indexOf(effort);
  if (index === -1) return "high";
  return efforts[index + 1] ?? "max";
}
