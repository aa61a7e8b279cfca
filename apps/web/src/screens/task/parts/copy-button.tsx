import { Copy } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";

export function CopyButton({ label, text }: { label: string; text: string }): ReactNode {
  const [result, setResult] = useState<"copied" | "refused" | null>(null);
  useEffect(() => {
    if (result !== "copied") return;
    const timer = setTimeout(() => setResult(null), 2000);
    return () => clearTimeout(timer);
  }, [result]);

  async function copy(): Promise<void> {
    try {
      await navigator.clipboard.writeText(text);
      setResult("copied");
    } catch {
      setResult("refused");
    }
  }

  return (
    <>
      <button type="button" className="button" onClick={copy}>
        <Copy size={14} /> {label}
      </button>
      <span className="muted" aria-live="polite">
        {result === "copied" && "Copied"}
        {result === "refused" && "The browser refused, as it does without HTTPS. Copy it from here:"}
      </span>
      {result === "refused" && <textarea className="field" aria-label="Text to copy" readOnly value={text} />}
    </>
  );
}
