/** Nothing has that id or name. */
export class NotFound extends Error {}

/** More than one thing has that prefix or name. */
export class Ambiguous extends Error {}
