import { inert, stripColours } from "@shonin/core/text/clean";
import { type ReactNode, useLayoutEffect, useMemo, useRef } from "react";
import "./parts.css";

/** What a program printed. `fromEnd` keeps its last lines in view, which is where a failure is. */
export function Output({ text, fromEnd = false }: { text: string; fromEnd?: boolean }): ReactNode {
  const shown = useMemo(() => readable(text).trimEnd(), [text]);
  const box = useRef<HTMLPreElement>(null);
  const isAtEnd = useRef(fromEnd);
  useLayoutEffect(() => {
    if (shown && isAtEnd.current) box.current?.scrollTo({ top: box.current.scrollHeight });
  }, [shown]);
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
      {shown || "(no output)"}
    </pre>
  );
}

export function readable(text: string): string {
  // biome-ignore lint/suspicious/noControlCharactersInRegex: a terminal's titles and links.
  const withoutTitles = text.replace(/\x1b\][^\x07\x1b\n]*(\x07|\x1b\\)/g, "");
  return inert(stripColours(withoutTitles).replace(/\r\n?/g, "\n"));
}
