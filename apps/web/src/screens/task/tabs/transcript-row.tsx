import { ChevronDown, ChevronRight, ShieldAlert } from "lucide-react";
import { memo, type ReactNode } from "react";
import { Markdown } from "../../../ui/markdown.tsx";
import type { Row } from "../log/rows.ts";
import { Output, readable } from "../parts/output.tsx";

type Props = { row: Row; isOpen: boolean; onToggle(key: number): void };

const clock = new Intl.DateTimeFormat(undefined, { timeStyle: "medium", hourCycle: "h23" });

export const TranscriptRow = memo(function TranscriptRow(props: Props): ReactNode {
  const { kind, at } = props.row;
  return (
    <div className="entry" data-kind={kind}>
      <time dateTime={at ?? undefined}>{at && clock.format(new Date(at))}</time>
      <div>
        <Body {...props} />
      </div>
    </div>
  );
});

function Body({ row, isOpen, onToggle }: Props): ReactNode {
  switch (row.kind) {
    case "step":
      return <h3>{row.text}</h3>;
    case "said":
      return (
        <div className="said">
          <span className="muted">
            {row.isReviewer ? "The reviewer says, as a model's opinion" : "The agent says"}
          </span>
          <Markdown text={readable(row.text).replace(/\n+SHONIN: done\s*$/, "")} />
        </div>
      );
    case "message":
      return (
        <div className="said">
          <span className="muted">
            {row.by} says · {row.isRead ? "read" : "queued"}
          </span>
          <p className="verbatim">{readable(row.text)}</p>
        </div>
      );
    case "note":
      return (
        <>
          <p className={row.tone ?? "muted"}>{readable(row.text)}</p>
          {row.quote && <p className="verbatim">{readable(row.quote)}</p>}
        </>
      );
    case "denial":
      return (
        <div className="callout">
          <p className="inline">
            <ShieldAlert size={14} /> <strong>Denied {row.tool}</strong> <code>{readable(row.summary)}</code>
          </p>
          <p>{readable(row.reason)}</p>
          {row.fix && <p>{readable(row.fix)}</p>}
        </div>
      );
    case "fold":
      return (
        <>
          <button type="button" className="fold" aria-expanded={isOpen} onClick={() => onToggle(row.key)}>
            {isOpen ? <ChevronDown size={14} /> : <ChevronRight size={14} />}
            <span>{row.label}</span> <code>{readable(row.summary)}</code>
            {row.isError && <span className="danger">error</span>}
          </button>
          {isOpen && row.input && <Output text={row.input} />}
          {isOpen && (
            <Output
              text={row.output ?? "(no result yet)"}
              opensAt={row.label.startsWith("Server") ? "end" : "start"}
            />
          )}
        </>
      );
  }
}
