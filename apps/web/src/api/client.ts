import { createClient } from "@shonin/client/client";

/** The session's cookie goes with each request, so the page never holds a token. */
export const client = createClient({ url: location.origin });
