/** By the name of its tree-sitter grammar. scripts/build.mjs lists these too. */
const extensions = {
  javascript: ["js", "mjs", "cjs", "jsx"],
  typescript: ["ts", "mts", "cts"],
  tsx: ["tsx"],
  python: ["py"],
  go: ["go"],
  rust: ["rs"],
  java: ["java"],
  php: ["php"],
  ruby: ["rb"],
};

export type Language = keyof typeof extensions;

const languages = Object.keys(extensions) as Language[];

export function languageOf(path: string): Language | null {
  const extension = /\.(\w+)$/.exec(path)?.[1] ?? "";
  return languages.find((language) => extensions[language].includes(extension)) ?? null;
}

const otherExtensions = {
  C: "c h",
  "C++": "cc cpp cxx hpp",
  "C#": "cs",
  Clojure: "clj cljs cljc",
  Dart: "dart",
  Elixir: "ex exs",
  Erlang: "erl",
  "F#": "fs",
  Groovy: "groovy",
  Haskell: "hs",
  Julia: "jl",
  Kotlin: "kt",
  Lua: "lua",
  "Objective-C": "m mm",
  OCaml: "ml",
  Perl: "pl pm",
  R: "r R",
  Scala: "scala",
  shell: "sh bash zsh",
  Solidity: "sol",
  Svelte: "svelte",
  Swift: "swift",
  Vue: "vue",
  Zig: "zig",
};

/** The name of a programming language that is not parsed. */
export function unparsedLanguageOf(path: string): string | null {
  const extension = /\.(\w+)$/.exec(path)?.[1] ?? "";
  return Object.entries(otherExtensions).find(([, all]) => all.split(" ").includes(extension))?.[0] ?? null;
}
