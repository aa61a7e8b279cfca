type Variables = Record<string, string>;

/** Stands in every answer and event for a value that came through the API. */
export const hidden = "(hidden)";

export function hideValues(variables: Variables): Variables {
  return Object.fromEntries(Object.keys(variables).map((name) => [name, hidden]));
}

/** A client that reads settings and writes them back must not replace secrets with their mask. */
export function withoutHidden(variables: Variables = {}): Variables {
  return Object.fromEntries(Object.entries(variables).filter(([, value]) => value !== hidden));
}
