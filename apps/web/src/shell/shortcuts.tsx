import { Keyboard } from "lucide-react";
import { type ReactNode, useRef } from "react";
import { createPortal } from "react-dom";
import { useRole } from "../api/caller.ts";
import { useKeys } from "./keys.ts";
import styles from "./shell.module.css";

const shortcuts = {
  n: "Start a new task",
  j: "Next task in the inbox",
  k: "Previous task in the inbox",
  Enter: "Open that task",
  Esc: "Leave a field, then go to the inbox",
  "Ctrl/⌘ Enter": "Send what you have written",
  "?": "Show this list",
};

export function Shortcuts(): ReactNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const show = (): void => dialog.current?.showModal();
  const mayStart = useRole("member");
  useKeys({ "?": show });
  return (
    <>
      <button type="button" className="button quiet" aria-label="Keyboard shortcuts" onClick={show}>
        <Keyboard size={16} aria-hidden />
      </button>
      {createPortal(
        <dialog ref={dialog} className={`card ${styles.shortcuts}`} aria-labelledby="shortcuts">
          <h2 id="shortcuts">Keyboard shortcuts</h2>
          <dl>
            {Object.entries(shortcuts)
              .filter(([keys]) => mayStart || keys !== "n")
              .map(([keys, action]) => (
                <div key={keys}>
                  <dt>{action}</dt>
                  <dd>
                    <kbd>{keys}</kbd>
                  </dd>
                </div>
              ))}
          </dl>
          <button type="button" className="button" onClick={() => dialog.current?.close()}>
            Close
          </button>
        </dialog>,
        document.body,
      )}
    </>
  );
}
