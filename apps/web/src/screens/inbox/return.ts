import { type MouseEvent, useEffect } from "react";

let opened: { href: string; section: string | null; index: number } | null = null;

export function rememberRow({ currentTarget: row }: MouseEvent<HTMLAnchorElement>): void {
  opened = { href: row.href, section: sectionOf(row), index: rowsIn(sectionOf(row)).indexOf(row) };
}

/** Back in the inbox, focus is on the row that was opened, or on the one that has taken its place. */
export function useReturnToRow(isShown: boolean): void {
  useEffect(() => {
    if (!isShown || !opened) return;
    const { href, section, index } = opened;
    opened = null;
    const isSame = (row: HTMLAnchorElement): boolean => row.href === href;
    const near = rowsIn(section);
    (near.find(isSame) ?? near[index] ?? near.at(-1) ?? allRows().find(isSame))?.focus();
  }, [isShown]);
}

export function allRows(): HTMLAnchorElement[] {
  return [...document.querySelectorAll<HTMLAnchorElement>("a[data-task]")];
}

function rowsIn(section: string | null): HTMLAnchorElement[] {
  return allRows().filter((row) => sectionOf(row) === section);
}

function sectionOf(row: Element): string | null {
  return row.closest("section")?.querySelector("h2")?.textContent ?? null;
}
