import { useEffect, useState } from "react";
import { client } from "./client.ts";

type Loaded = { url?: string; isMissing?: true };

/** An address for a task's picture. An `img` cannot send the session's key, so the bytes are fetched for it. */
export function usePictureUrl(kind: "artifact" | "attachment", taskId: string, name: string): Loaded {
  const [loaded, setLoaded] = useState<Loaded>({});
  useEffect(() => {
    const made = client[kind](taskId, name).then(toUrl);
    made.then(
      (url) => setLoaded({ url }),
      () => setLoaded({ isMissing: true }),
    );
    return () => void made.then(URL.revokeObjectURL, () => {});
  }, [kind, taskId, name]);
  return loaded;
}

export async function saveResponse(response: Response, name: string): Promise<void> {
  const href = await toUrl(response);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  // Safari reads the address only after its own prompt.
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

async function toUrl(response: Response): Promise<string> {
  return URL.createObjectURL(await response.blob());
}
