/** The host, port and path of a server's URL, safe to print. Throws if the URL cannot be used. */
export function addressOf(url: string, variable: string, schemes: string[]): string {
  const [, scheme = "", authority = "", rest = ""] = /^(\w+):\/\/([^/?#]*)(.*)$/s.exec(url) ?? [];
  if (!schemes.includes(scheme)) {
    const starts = schemes.map((name) => `${name}://`).join(" or ");
    throw new Error(`${variable} must be a URL that starts with ${starts}, and it does not.`);
  }
  // Drivers would read the start of such a password as the host, and print it in their errors.
  if (rest.includes("@")) {
    throw new Error(`${variable} has an "@" after a "/", "?" or "#". Percent-encode the user and password.`);
  }
  return authority.slice(authority.lastIndexOf("@") + 1) + rest.replace(/[?#].*/s, "");
}

/** A driver's error can carry the whole URL in its fields, so only its message is kept, and no `cause`. */
export function connectionError(server: string, variable: string, error: unknown): Error {
  return new Error(
    `Cannot connect to ${server}: ${reasonOf(error)}. Check that it is running, and check ${variable}.`,
  );
}

function reasonOf(error: unknown): string {
  // A name with several addresses fails as an AggregateError, whose own message is empty.
  if (error instanceof AggregateError) return error.errors.map(reasonOf).join(", ");
  return (error instanceof Error ? error.message : String(error)).replace(/\.$/, "");
}
