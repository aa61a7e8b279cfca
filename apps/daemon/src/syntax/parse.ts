import { createRequire } from "node:module";
import { join } from "node:path";
import type * as TreeSitter from "@vscode/tree-sitter-wasm";
import { treeSitterFolder } from "../assets.ts";
import { type Language, languageOf } from "./languages.ts";

export type Node = TreeSitter.Node;
export type Parsed = { root: Node; language: Language };

/** A larger file is generated, and would hold up the daemon's one thread. */
export const maxSourceBytes = 512 * 1024;
const timeoutMs = 2000;

let library: Promise<typeof TreeSitter> | undefined;
const parsers = new Map<Language, Promise<TreeSitter.Parser>>();

/** Null if the file is in no language that is parsed, or is too large. No node may outlive `use`. */
export async function withSyntax<Result>(
  path: string,
  text: string,
  use: (parsed: Parsed) => Result,
): Promise<Result | null> {
  const language = languageOf(path);
  if (language === null || text.length > maxSourceBytes) return null;
  const loading = parsers.get(language) ?? loadParser(language);
  parsers.set(language, loading);
  const parser = await loading;
  const deadline = performance.now() + timeoutMs;
  // After a timeout, it would go on with the last file.
  parser.reset();
  const tree = parser.parse(text, null, { progressCallback: () => performance.now() > deadline });
  try {
    return tree && use({ root: tree.rootNode, language });
  } finally {
    tree?.delete();
  }
}

async function loadParser(language: Language): Promise<TreeSitter.Parser> {
  library ??= loadLibrary();
  const { Language, Parser } = await library;
  return new Parser().setLanguage(
    await Language.load(join(treeSitterFolder, `tree-sitter-${language}.wasm`)),
  );
}

async function loadLibrary(): Promise<typeof TreeSitter> {
  const loaded: typeof TreeSitter = createRequire(import.meta.url)(join(treeSitterFolder, "tree-sitter.js"));
  await loaded.Parser.init();
  return loaded;
}
