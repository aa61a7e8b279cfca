import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import MarkdownIt from "markdown-it";

export const root = fileURLToPath(new URL("../..", import.meta.url));

const docs = readdirSync(join(root, "docs")).filter((name) => name.endsWith(".md"));
export const pages = ["README.md", ...docs.map((name) => `docs/${name}`)].map(readPage);

export function page(path) {
  return pages.find((each) => each.path === path);
}

function readPage(path) {
  const text = readFileSync(join(root, path), "utf8");
  const tokens = new MarkdownIt().parse(text, {});
  const headings = tokens.filter((_token, index) => tokens[index - 1]?.type === "heading_open");
  const inline = tokens.flatMap((token) => token.children ?? []);
  return {
    path,
    text,
    blocks: tokens
      .filter(({ type }) => type === "fence")
      .map(({ info, content }) => ({ language: info, code: content })),
    anchors: headings.map(({ content }) => anchorOf(content)),
    spans: inline.filter(({ type }) => type === "code_inline").map(({ content }) => content),
    links: inline.flatMap((token) => token.attrGet("href") ?? token.attrGet("src") ?? []),
  };
}

/** As GitHub makes them. */
function anchorOf(heading) {
  return heading
    .toLowerCase()
    .replace(/[^\p{L}\p{N} _-]/gu, "")
    .replaceAll(" ", "-");
}
