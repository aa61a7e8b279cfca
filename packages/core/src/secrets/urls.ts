/** A password may hold a raw "/" or "@". A port followed by a path is not one. */
const logins = /\b([a-z][a-z0-9+]{1,20}:\/\/)(?:([^\s/:@]*):(?!\d+\/)([^\s"<>]{0,2000})|([^\s/:@]+))@/gi;
const secretParameters =
  /([?&;](?:[\w-]{0,40}(?:token|password|secret|key|signature)|pwd|sig)=)([^\s&;#"']+)/gi;

/** The passwords and tokens in the URLs of `text`, as written and as decoded. */
export function secretsInUrls(text: string): string[] {
  if (!text.includes("://")) return [];
  const inLogins = [...text.matchAll(logins)].flatMap(([, scheme = "", user = "", password, alone = ""]) => {
    const hasNoPassword = !password || password === "x-oauth-basic";
    return hasNoPassword ? (isWeb(scheme) ? [user || alone] : []) : [password];
  });
  const inQueries = [...text.matchAll(secretParameters)].map(([, , value = ""]) => value);
  return [...inLogins, ...inQueries].flatMap((secret) => [secret, decoded(secret)]);
}

/** `text`, with the credentials of its URLs left out, or replaced by `mask`. */
export function withoutCredentials(text: string, mask = ""): string {
  if (!text.includes("://")) return text;
  return text
    .replace(logins, (whole, scheme: string, user?: string) => {
      // Over HTTP a token often stands in the user's place.
      if (isWeb(scheme)) return mask ? `${scheme}${mask}@` : scheme;
      return user === undefined ? whole : `${scheme}${user}${mask && `:${mask}`}@`;
    })
    .replace(secretParameters, `$1${mask}`);
}

function isWeb(scheme: string): boolean {
  return /https?:/i.test(scheme);
}

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}
