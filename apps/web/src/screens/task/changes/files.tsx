import type { Changes } from "@shonin/core/api/changes";
import type { Task } from "@shonin/core/api/task";
import { plural } from "@shonin/core/text/plural";
import { survivorsOf } from "@shonin/core/verification/mutation";
import { describeVerification } from "@shonin/core/verification/wording";
import {
  type ReactNode,
  useCallback,
  useDeferredValue,
  useEffect,
  useMemo,
  useState,
  useSyncExternalStore,
} from "react";
import { arrange, type File } from "./arrange.ts";
import type { Draft, Placed } from "./comments.tsx";
import { Counts, FileCard, fileId } from "./file-card.tsx";
import { FileTree } from "./file-tree.tsx";
import { type Range, short } from "./range.ts";
import { type Update, useStored } from "./use-stored.ts";

type Props = {
  task: Task;
  range: Range;
  files: Changes["files"];
  comments: Placed[];
  drafts: Draft[];
  updateDrafts?: Update<Draft[]>;
};

const none: never[] = [];
const holdMs = 3000;
const manyFiles = 100;
const filesAtFirst = 40;
const wide = matchMedia("(min-width: 960px)");

export default function Files({
  files,
  ...rest
}: Omit<Props, "files"> & Partial<Pick<Props, "files">>): ReactNode {
  return files && <LoadedFiles files={files} {...rest} />;
}

function LoadedFiles({
  task,
  range: { commit, from },
  comments,
  drafts,
  updateDrafts,
  ...props
}: Props): ReactNode {
  const files = useMemo(() => arrange(props.files), [props.files]);
  const [filter, setFilter] = useState("");
  const wanted = useDeferredValue(filter).trim().toLowerCase();
  const shown = useMemo(
    () => files.filter(({ label }) => label.toLowerCase().includes(wanted)),
    [files, wanted],
  );
  const isWide = useSyncExternalStore(watchWidth, () => wide.matches);
  const [prefersSplit, updateSplit] = useStored("side-by-side", false);
  const isSplit = isWide && prefersSplit;
  const [marks, updateMarks] = useStored<string[]>(`viewed.${task.id}`, none);
  const viewed = useMemo(() => {
    const marked = new Set(marks);
    return new Set(files.filter((file) => marked.has(markOf(file))));
  }, [files, marks]);
  const [opened, setOpened] = useState<Record<number, boolean>>({});

  const setOpen = useCallback(
    ({ index }: File, isOpen: boolean) => setOpened((all) => ({ ...all, [index]: isOpen })),
    [],
  );
  const setViewed = useCallback(
    (file: File, isViewed: boolean) => {
      updateMarks((all) => [
        ...all.filter((mark) => mark !== markOf(file)),
        ...(isViewed ? [markOf(file)] : []),
      ]);
      setOpen(file, !isViewed);
    },
    [updateMarks, setOpen],
  );
  // A thousand headings take most of a second, so those out of sight are drawn after the first ones.
  const isWhole = useDeferredValue(true, files.length <= manyFiles);
  const [target, setTarget] = useState<{ file: File } | null>(null);
  const goTo = useCallback(
    (file: File) => {
      setOpen(file, true);
      setTarget({ file });
    },
    [setOpen],
  );
  useEffect(() => {
    const card = target && isWhole && document.getElementById(fileId(target.file));
    if (!card) return;
    card.querySelector("button")?.focus({ preventScroll: true });
    return holdAtTop(card);
  }, [target, isWhole]);

  const survivors = commit === task.commit ? survivorsOf(task.mutation) : none;
  const cards = (isWhole ? shown : shown.slice(0, filesAtFirst)).map((file) => {
    // Between two snapshots, the old side is not the base that a comment's `old` means.
    const sent = comments.filter(({ place }) => place?.path === file.path && !(from && place.side === "old"));
    const unsent = drafts.filter(
      (draft) => draft.commit === commit && draft.path === file.path && !(from && draft.side === "old"),
    );
    const missed = survivors.filter(({ path }) => path === file.path);
    const isOpen =
      opened[file.index] ??
      (!viewed.has(file) && (file.startsOpen || sent.length + unsent.length + missed.length > 0));
    return {
      file,
      isOpen,
      comments: sent.length > 0 ? sent : none,
      survivors: missed.length > 0 ? missed : none,
      drafts: unsent.length > 0 ? unsent : none,
    };
  });
  const isAnyOpen = cards.some(({ isOpen }) => isOpen);
  const total = (key: "added" | "removed"): number => files.reduce((sum, file) => sum + (file[key] ?? 0), 0);

  return (
    <>
      <div className="inline">
        <p role="status">
          <b>{plural(files.length, "file")} changed</b>{" "}
          {from ? (
            <>
              from <code>{short(from)}</code> to
            </>
          ) : (
            "in"
          )}{" "}
          <code>{short(commit)}</code> <Counts added={total("added")} removed={total("removed")} />
          {files.length > 0 && <span className="muted"> · {viewed.size} viewed</span>}
        </p>
        {files.length > 0 && (
          <span className="inline review-end">
            {isWide && (
              <button
                type="button"
                className="button"
                aria-pressed={isSplit}
                onClick={() => updateSplit((was) => !was)}
              >
                Side by side
              </button>
            )}
            <button
              type="button"
              className="button"
              onClick={() => setOpened(Object.fromEntries(files.map(({ index }) => [index, !isAnyOpen])))}
            >
              {isAnyOpen ? "Shut all" : "Open all"}
            </button>
          </span>
        )}
      </div>
      {task.state !== "done" && <p className="muted">{describeVerification(null).sentence}</p>}
      <div className="review-files" data-split={isSplit} data-many={files.length > manyFiles}>
        {files.length > 1 && (
          <div className="review-side">
            <input
              type="search"
              className="field"
              aria-label="Filter files"
              placeholder="Filter files"
              value={filter}
              onChange={({ target }) => setFilter(target.value)}
            />
            <FileTree files={shown} viewed={viewed} startsOpen={isWide} goTo={goTo} />
          </div>
        )}
        <div className="stack">
          {cards.map((card) => (
            <FileCard
              key={card.file.index}
              {...card}
              id={task.id}
              commit={commit}
              from={from}
              isSplit={isSplit}
              isViewed={viewed.has(card.file)}
              setOpen={setOpen}
              setViewed={setViewed}
              updateDrafts={updateDrafts}
            />
          ))}
          {cards.length === 0 && (
            <p className="card nothing">
              {files.length > 0 ? "No file matches the filter." : "The files are the same."}
            </p>
          )}
        </div>
      </div>
    </>
  );
}

/** A mark lasts through later attempts that leave the file alone. */
function markOf({ version, label }: File): string {
  return `${version} ${label}`;
}

/** The files around it change height as they load. It lets go when the reader moves, or after a few seconds. */
function holdAtTop(card: HTMLElement): () => void {
  const observer = new ResizeObserver(() => card.scrollIntoView());
  observer.observe(card.parentElement ?? card);
  const signal = AbortSignal.timeout(holdMs);
  const release = (): void => observer.disconnect();
  signal.addEventListener("abort", release);
  for (const type of ["wheel", "pointerdown", "keydown"])
    addEventListener(type, release, { signal, passive: true });
  return release;
}

function watchWidth(listener: () => void): () => void {
  wide.addEventListener("change", listener);
  return () => wide.removeEventListener("change", listener);
}
