import { inert, stripColours } from "@shonin/core/text/clean";
import { type ReactNode, useLayoutEffect, useMemo, useRef } from "react";
import { findFirstFailure } from "./first-failure.ts";
import "./parts.css";

type Props = { text: string; opensAt?: "start" | "end" | "failure" };

/** What a program printed. At its `end`, which stands in for a `failure` that is not found, it follows new lines. */
export function Output({ text, opensAt = "start" }: Props): ReactNode {
  const shown = useMemo(() => readable(text).trimEnd(), [text]);
  const failure = useMemo(() => (opensAt === "failure" ? findFirstFailure(shown) : null), [shown, opensAt]);
  const box = useRef<HTMLPreElement>(null);
  const fromFailure = useRef<HTMLSpanElement>(null);
  const isAtEnd = useRef(opensAt !== "start");
  useLayoutEffect(() => {
    if (failure !== null) box.current?.scrollTo({ top: (fromFailure.current?.offsetTop ?? 0) - 24 });
    else if (shown && isAtEnd.current) box.current?.scrollTo({ top: box.current.scrollHeight });
  }, [shown, failure]);
  return (
    <pre
      className="task-output"
      ref={box}
      // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it.
      tabIndex={0}
      onScroll={({ currentTarget: { scrollTop, scrollHeight, clientHeight } }) => {
        isAtEnd.current = scrollHeight - scrollTop - clientHeight < 24;
      }}
    >
      {shown ? shown.slice(0, failure ?? undefined) : "(no output)"}
      {failure !== null && <span ref={fromFailure}>{shown.slice(failure)}</span>}
    </pre>
  );
}

export function readable(text: string): string {
  // biome-ignore lint/suspicious/noControlCharactersInRegex: a terminal's titles and links.
  const withoutTitles = text.replace(/\x1b\][^\x07\x1b\n]*(\x07|\x1b\\)/g, "");
  return inert(stripColours(withoutTitles).replace(/\r\n?/g, "\n"));
}
