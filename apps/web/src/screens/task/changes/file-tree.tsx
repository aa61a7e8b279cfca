import { inert } from "@shonin/core/text/clean";
import { type KeyboardEvent, memo, type ReactNode } from "react";
import { type File, type Folder, toTree } from "./arrange.ts";
import { moveFocus } from "./move-focus.ts";

type Props = { files: File[]; viewed: Set<File>; startsOpen: boolean; goTo(file: File): void };

const signs = { added: "+", deleted: "−", modified: "•", renamed: "→" };

/** Tab passes the whole tree in one step, and the arrow keys move within it. */
export const FileTree = memo(function FileTree({ files, viewed, startsOpen, goTo }: Props): ReactNode {
  const list = (nodes: Folder["children"]): ReactNode => (
    <ul>
      {nodes.map((node) =>
        "children" in node ? (
          <li key={`/${node.name}`}>
            <details open>
              <summary tabIndex={-1}>{inert(node.name)}</summary>
              {list(node.children)}
            </details>
          </li>
        ) : (
          <li key={node.index}>
            <button
              type="button"
              tabIndex={-1}
              title={inert(node.label)}
              aria-label={`${inert(node.label)}, ${node.status}${viewed.has(node) ? ", viewed" : ""}`}
              data-sign={signs[node.status]}
              data-viewed={viewed.has(node)}
              onClick={() => goTo(node)}
            >
              {inert(node.path.slice(node.path.lastIndexOf("/") + 1))}
            </button>
          </li>
        ),
      )}
    </ul>
  );
  return (
    <nav aria-label="Changed files" onKeyDown={(event: KeyboardEvent) => moveFocus(event, "summary, button")}>
      <details open={startsOpen}>
        <summary>
          Files ({files.length})<span className="visually-hidden">. The arrow keys move through them.</span>
        </summary>
        {list(toTree(files))}
      </details>
    </nav>
  );
});
