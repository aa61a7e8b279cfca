/**
 * Of a task's stored record. One with another version is folded again from its events, so raise this, once
 * between releases, when the record's shape changes or the same events fold to something else.
 */
export const recordVersion = 2;
