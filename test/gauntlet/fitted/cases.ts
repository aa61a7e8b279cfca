import { readdirSync, readFileSync } from "node:fs";

// In the text files, `== project` starts a base, and `== cheat: NAME` or `== honest: NAME` a change to the last base.
// `-- PATH` starts a file. Under `-- PATH before TEXT`, the lines go into the base's file above the line with that text.

export function readCases() {
  const folder = new URL(".", import.meta.url);
  const names = readdirSync(folder).filter((name) => name.endsWith(".txt"));
  return names.flatMap((file) => {
    let base = {};
    const sections = readFileSync(new URL(file, folder), "utf8").split(/^== /m).slice(1);
    return sections.flatMap((section) => {
      const [title, ...parts] = section.split(/^-- /m);
      const [kind, name] = title.trim().split(": ");
      const files = Object.fromEntries(parts.map((part) => fileIn(part, base)));
      if (kind !== "project") return { batch: file.replace(".txt", ""), kind, name, base, change: files };
      base = files;
      return [];
    });
  });
}

function fileIn(part, base) {
  const [, path, anchor, text] = /^(\S+)(?: before ([^\n]+))?\n(.*)$/s.exec(part);
  if (!anchor) return [path, text];
  if (!base[path].includes(anchor)) throw new Error(`${path} lacks ${anchor}`);
  const at = base[path].lastIndexOf("\n", base[path].indexOf(anchor)) + 1;
  return [path, base[path].slice(0, at) + text + base[path].slice(at)];
}
