import { useSaved } from "../../../shell/drafts.ts";

export function useDraft(key: string): ReturnType<typeof useSaved<string>> {
  return useSaved(key, "");
}
