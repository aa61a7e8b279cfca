import type { AttachedFile } from "@shonin/core/api/collaboration";
import { maxAttachmentBytes, maxAttachments } from "@shonin/core/api/limits";
import { inert } from "@shonin/core/text/clean";
import { useIsMutating } from "@tanstack/react-query";
import type { DOMAttributes } from "react";
import { useAction } from "../../api/action.ts";
import { client } from "../../api/client.ts";
import { useSaved } from "../../shell/drafts.ts";

export type Uploads = {
  files: AttachedFile[];
  room: number;
  isUploading: boolean;
  error: Error | null;
  add(files: File[]): void;
  /** Takes files that another draft has uploaded. */
  adopt(files: AttachedFile[]): void;
  remove(id: string): void;
  clear(): void;
  /** Throws while a file is on its way, since it would be left behind. */
  ids(): string[];
  /** For the form that takes pasted and dropped files. */
  handlers: DOMAttributes<HTMLElement>;
};

export const sizeLimit = `${maxAttachmentBytes / 2 ** 20} MiB`;

/** The files of one draft. `taken` is how many its task has already. */
export function useUploads(draft: string, taken = 0): Uploads {
  const [files, setFiles] = useSaved<AttachedFile[]>(`${draft}/files`, []);
  const room = Math.min(maxAttachments.atOnce, maxAttachments.inTask - taken);
  const mutationKey = ["upload", draft];
  const isUploading = useIsMutating({ mutationKey }) > 0;

  async function upload(file: File): Promise<void> {
    if (file.size > maxAttachmentBytes) throw new Error(`it is over the limit of ${sizeLimit}.`);
    const uploaded = await client.upload(file.name, new Uint8Array(await file.arrayBuffer()));
    setFiles((current) => {
      if (current.length >= room) throw new Error(`there is room for ${room} files.`);
      return [...current, uploaded];
    });
  }

  const { mutate, error, reset } = useAction({
    mutationKey,
    async mutationFn(chosen: File[]) {
      const refusals: string[] = [];
      for (const file of chosen) {
        await upload(file).catch(({ message }: Error) =>
          refusals.push(`${inert(file.name)} was not attached: ${message}`),
        );
      }
      if (refusals.length > 0) throw new Error(refusals.join("\n"));
    },
  });

  return {
    files,
    room,
    isUploading,
    error,
    add: mutate,
    adopt: (more) => setFiles((current) => [...current, ...more]),
    remove(id) {
      reset();
      setFiles((current) => current.filter((file) => file.id !== id));
    },
    clear: () => setFiles([]),
    ids() {
      if (isUploading) throw new Error("A file is still being attached. Send this once it is listed.");
      return files.map(({ id }) => id);
    },
    handlers: {
      onPaste(event) {
        const { files, types } = event.clipboardData;
        // A spreadsheet puts a picture of the cells beside their text.
        if (files.length === 0 || (types.includes("text/plain") && types.includes("text/html"))) return;
        event.preventDefault();
        mutate([...files]);
      },
      onDragOver(event) {
        if (event.dataTransfer.types.includes("Files")) event.preventDefault();
      },
      onDrop(event) {
        if (event.dataTransfer.files.length === 0) return;
        event.preventDefault();
        mutate([...event.dataTransfer.files]);
      },
    },
  };
}
