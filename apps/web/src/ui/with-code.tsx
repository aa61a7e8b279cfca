import type { ReactNode } from "react";

/** The command may hold backticks itself, so only the outermost pair counts. */
export function WithCode({ sentence }: { sentence: string }): ReactNode {
  const [, before, code, after] = /^(.*?)`(.*)`(.*)$/s.exec(sentence) ?? [];
  if (code === undefined) return sentence;
  return (
    <>
      {before}
      <code>{code}</code>
      {after}
    </>
  );
}
