import { formatSize } from "@shonin/core/project/units";
import { inert } from "@shonin/core/text/clean";
import { plural } from "@shonin/core/text/plural";
import { Paperclip, X } from "lucide-react";
import { type ReactNode, useRef } from "react";
import { Problem } from "../problem.tsx";
import styles from "./attachments.module.css";
import { sizeLimit, type Uploads } from "./use-uploads.ts";

export function AttachField({ uploads }: { uploads: Uploads }): ReactNode {
  const { files, room, isUploading, error, add, remove } = uploads;
  const picker = useRef<HTMLInputElement>(null);
  return (
    <div className={styles.field} tabIndex={-1}>
      <div className={styles.list}>
        <button type="button" className="button quiet" onClick={() => picker.current?.click()}>
          <Paperclip size={14} aria-hidden /> Attach files
        </button>
        <small className="muted" aria-live="polite">
          {isUploading
            ? "Attaching…"
            : `Or paste or drop them. Up to ${plural(room, "file")} of ${sizeLimit} each.`}
        </small>
      </div>
      <input
        ref={picker}
        type="file"
        multiple
        hidden
        onChange={({ target }) => {
          add([...(target.files ?? [])]);
          // Or the same file could not be chosen again.
          target.value = "";
        }}
      />
      {files.length > 0 && (
        <ul className={styles.list} aria-label="Files to send">
          {files.map(({ id, name, bytes }) => (
            <li key={id} className={styles.chip}>
              <span className="truncated">{inert(name)}</span>
              <small className="muted">{formatSize(bytes)}</small>
              <button
                type="button"
                className="button quiet"
                aria-label={`Remove ${inert(name)}`}
                onClick={() => remove(id)}
              >
                <X size={14} aria-hidden />
              </button>
            </li>
          ))}
        </ul>
      )}
      <Problem error={error} />
    </div>
  );
}
