// Apart from the schemas, so that the CLI can read it without loading zod.
export const maxTextBytes = 256 * 1024;
export const maxAttachmentBytes = 5 * 1024 * 1024;
export const maxAttachments = { atOnce: 10, inTask: 40 };
export const maxComments = 100;
