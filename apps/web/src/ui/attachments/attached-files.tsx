import type { AttachedFile } from "@shonin/core/api/collaboration";
import type { Task } from "@shonin/core/api/task";
import { formatSize } from "@shonin/core/project/units";
import { inert } from "@shonin/core/text/clean";
import { Download } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useAction } from "../../api/action.ts";
import { saveResponse, usePictureUrl } from "../../api/blob.ts";
import { client } from "../../api/client.ts";
import { Problem } from "../problem.tsx";
import styles from "./attachments.module.css";

type Props = { taskId: string; file: AttachedFile };

export function AttachedFiles({ task: { id, attachments } }: { task: Task }): ReactNode {
  if (attachments.length === 0) return null;
  return (
    <ul className={styles.list} aria-label="Attachments">
      {attachments.map((file, index) => (
        <li key={index}>
          {file.type.startsWith("image/") ? (
            <Thumbnail taskId={id} file={file} />
          ) : (
            <DownloadButton taskId={id} file={file} />
          )}
        </li>
      ))}
    </ul>
  );
}

function Thumbnail({ taskId, file }: Props): ReactNode {
  const { url, isMissing } = usePictureUrl("attachment", taskId, file.id);
  const [isBroken, setBroken] = useState(false);
  if (isMissing || isBroken) return <DownloadButton taskId={taskId} file={file} />;
  const name = inert(file.name);
  return (
    <a className={styles.thumbnail} href={url} target="_blank" rel="noreferrer" title={name} aria-busy={!url}>
      {url && <img src={url} alt={name} onError={() => setBroken(true)} />}
    </a>
  );
}

function DownloadButton({ taskId, file: { id, name, bytes } }: Props): ReactNode {
  const save = useAction({ mutationFn: async () => saveResponse(await client.attachment(taskId, id), name) });
  return (
    <>
      <button type="button" className="button" onClick={() => save.mutate()}>
        <Download size={14} aria-hidden />
        <span className="visually-hidden">Download</span>
        <span className="truncated">{inert(name)}</span>
        <small className="muted">{formatSize(bytes)}</small>
      </button>
      <Problem error={save.error} />
    </>
  );
}
