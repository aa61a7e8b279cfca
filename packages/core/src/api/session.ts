/**
 * A browser sends a host's cookies to all of its ports, so the cookie is only half of a session. The other half is
 * this header, whose value the page keeps where no other origin can read it.
 */
export const sessionKeyHeader = "shonin-session-key";

/** The detail of a 401, for a browser whose token has ended. */
export const sessionEndings = {
  revoked: "You were signed out, because your token was revoked. Ask an admin for another.",
  expired: "You were signed out, because your token has expired. Ask an admin for another.",
};
