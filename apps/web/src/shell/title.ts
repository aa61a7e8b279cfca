import { createContext, useContext, useEffect } from "react";

/** How many tasks wait for this person. */
export const WaitingCount = createContext(0);

export function useTitle(text: string): void {
  const count = useContext(WaitingCount);
  useEffect(() => {
    document.title = `${count > 0 ? `(${count}) ` : ""}${text} · shonin`;
  }, [count, text]);
}
