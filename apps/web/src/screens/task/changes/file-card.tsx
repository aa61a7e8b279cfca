import { inert } from "@shonin/core/text/clean";
import { plural } from "@shonin/core/text/plural";
import { useQuery } from "@tanstack/react-query";
import { memo, type ReactNode, useEffect, useRef, useState } from "react";
import { client } from "../../../api/client.ts";
import { Problem } from "../../../ui/problem.tsx";
import type { File } from "./arrange.ts";
import { Lines, type LinesProps } from "./lines.tsx";
import { keepOnceRead } from "./range.ts";

type BodyProps = LinesProps & { id: string };
type Props = BodyProps & {
  isOpen: boolean;
  isViewed: boolean;
  setOpen(file: File, isOpen: boolean): void;
  setViewed(file: File, isViewed: boolean): void;
};

const kinds: Record<string, string> = {
  100644: "file",
  100755: "executable",
  120000: "symlink",
  160000: "submodule",
};
const lineHeight = 20;

export const FileCard = memo(function FileCard({
  isOpen,
  isViewed,
  setOpen,
  setViewed,
  ...body
}: Props): ReactNode {
  const { file, comments, survivors, drafts } = body;
  const card = useRef<HTMLDivElement>(null);
  const label = inert(file.label);
  const remarks = comments.length + drafts.length;
  const tags = [
    file.status !== "modified" && file.status,
    describeMode(file),
    file.isGenerated && "generated",
    remarks > 0 && plural(remarks, "comment"),
    survivors.length > 0 && `the tests miss ${plural(survivors.length, "change")}`,
  ];
  /** Its heading may be stuck to the top of the window, far below where the file starts. */
  function keepInView(): void {
    if ((card.current?.getBoundingClientRect().top ?? 0) < 0) card.current?.scrollIntoView();
  }
  return (
    <div ref={card} id={fileId(file)} className="card review-file">
      <div className="review-heading">
        <h3>
          <button
            type="button"
            aria-expanded={isOpen}
            onClick={() => {
              keepInView();
              setOpen(file, !isOpen);
            }}
          >
            <code>{label}</code>
          </button>
        </h3>
        {tags.map(
          (tag) =>
            tag && (
              <span key={tag} className="badge">
                {tag}
              </span>
            ),
        )}
        <div className="inline review-end">
          {file.added === null ? (
            <span className="muted">binary</span>
          ) : (
            <Counts added={file.added} removed={file.removed ?? 0} />
          )}
          <label>
            <input
              type="checkbox"
              aria-label={`Viewed ${label}`}
              checked={isViewed}
              onChange={({ target }) => {
                keepInView();
                setViewed(file, target.checked);
              }}
            />
            Viewed
          </label>
        </div>
      </div>
      {isOpen && <Body {...body} />}
    </div>
  );
});

export function Counts({ added, removed }: { added: number; removed: number }): ReactNode {
  return (
    <span className="review-counts">
      <span>+{added}</span> <span>−{removed}</span>
    </span>
  );
}

export function fileId({ index }: File): string {
  return `file-${index}`;
}

/** Fetched when it comes near the window. Until then it holds about the room that it will need. */
function Body(props: BodyProps): ReactNode {
  const { added, removed } = props.file;
  const room = useRef<HTMLParagraphElement>(null);
  const [isNear, setNear] = useState(false);
  useEffect(() => {
    if (isNear || !room.current) return;
    const observer = new IntersectionObserver(
      (entries) => setNear(entries.some((entry) => entry.isIntersecting)),
      { rootMargin: "1000px 0px" },
    );
    observer.observe(room.current);
    return () => observer.disconnect();
  }, [isNear]);
  const height = Math.min((added ?? 0) + (removed ?? 0) + 7, 1000) * lineHeight;
  const loading = (
    <p ref={room} className="muted" aria-busy={isNear} style={{ height }}>
      Loading…
    </p>
  );
  return isNear ? <FetchedBody {...props} loading={loading} /> : loading;
}

function FetchedBody({ id, loading, ...lines }: BodyProps & { loading: ReactNode }): ReactNode {
  const { file, commit, from } = lines;
  const { data, error, refetch } = useQuery({
    queryKey: ["file-diff", id, commit, from, file.index],
    queryFn: () => client.fileDiff(id, { commit, from, file: file.index }),
    staleTime: keepOnceRead,
  });
  if (error && !data)
    return (
      <div className="inline padded">
        <Problem error={error} />
        <button type="button" className="button" onClick={() => refetch()}>
          Try again
        </button>
      </div>
    );
  if (!data) return loading;
  if (data.kind !== "text") {
    const sizes = [data.oldBytes, data.newBytes]
      .flatMap((bytes) => (bytes === null ? [] : `${bytes.toLocaleString("en")} bytes`))
      .join(" → ");
    return (
      <p className="muted">
        {data.kind === "binary" ? (
          `A binary file: ${sizes}.`
        ) : (
          <>
            Too large to show here: {sizes}. <code>shonin diff</code> prints it.
          </>
        )}
      </p>
    );
  }
  if (data.hunks === "") return <p className="muted">No lines changed.</p>;
  return <Lines {...lines} diff={data} />;
}

function describeMode({ oldMode, newMode }: File): string | false {
  const modes = [...new Set([oldMode, newMode])].filter((mode) => mode !== null);
  if (modes.every((mode) => mode === "100644")) return false;
  return `${modes.map((mode) => kinds[mode] ?? "file").join(" → ")} (${modes.join(" → ")})`;
}
