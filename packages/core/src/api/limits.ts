// Apart from the schemas, so that the CLI can read it without loading zod.
export const maxTextBytes = 256 * 1024;
