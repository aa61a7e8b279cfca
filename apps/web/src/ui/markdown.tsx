import { inert } from "@shonin/core/text/clean";
import { memo, type ReactNode } from "react";
import ReactMarkdown, { type Components } from "react-markdown";
import remarkGfm from "remark-gfm";
import "./markdown.css";

type Tree = { type: string; value?: string; label?: string; url?: string; title?: string; children?: Tree[] };

/** For text that an agent wrote: markup stays visible as text, and nothing is fetched. It belongs under an h2. */
export const Markdown = memo(function Markdown({ text }: { text: string }): ReactNode {
  return (
    <div className="markdown">
      <ReactMarkdown remarkPlugins={plugins} components={components} urlTransform={(url) => url}>
        {inert(text)}
      </ReactMarkdown>
    </div>
  );
});

const plugins = [remarkGfm, () => showDefinitions];

const major: Components["h1"] = ({ children }) => <h3 className="major">{children}</h3>;
const minor: Components["h1"] = ({ children }) => <h3>{children}</h3>;

const components: Components = {
  h1: major,
  h2: major,
  h4: minor,
  h5: minor,
  h6: minor,
  a: ({ href = "", title, children }) => (
    <>
      {/^(https?:\/\/|mailto:)/i.test(href) ? (
        <a href={href} title={href} target="_blank" rel="noopener noreferrer">
          {children}
        </a>
      ) : (
        <>
          {children} <span className="muted">({href})</span>
        </>
      )}
      {title && <span className="muted"> “{title}”</span>}
    </>
  ),
  img: ({ alt, src, title }) => (
    <span className="muted">[image: {[alt, src, title].filter(Boolean).join(", ")}]</span>
  ),
  input: ({ checked }) => <code>{checked ? "[x]" : "[ ]"}</code>,
  table: ({ children }) => (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it.
    <div className="wide" tabIndex={0}>
      <table>{children}</table>
    </div>
  ),
};

/** Markdown draws nothing for `[//]: # (text)`, so a plan could hide a line from whoever approves it. */
function showDefinitions(tree: Tree): void {
  tree.children = tree.children?.flatMap((node): Tree[] => {
    if (node.children) showDefinitions(node);
    if (node.type === "footnoteDefinition") return [paragraph(`[^${node.label}]:`), ...(node.children ?? [])];
    if (node.type === "footnoteReference") return [{ type: "text", value: `[^${node.label}]` }];
    if (node.type !== "definition") return [node];
    return [node, paragraph(`[${node.label}]: ${node.url} ${node.title ?? ""}`)];
  });
}

function paragraph(value: string): Tree {
  return { type: "paragraph", children: [{ type: "text", value }] };
}
