type Area = "localStorage" | "sessionStorage";

/** Storage may be blocked or full. What is kept there is a convenience, so the page goes on without it. */
export function recall(area: Area, key: string): string | null {
  try {
    return window[area].getItem(`shonin.${key}`);
  } catch {
    return null;
  }
}

export function remember(area: Area, key: string, value: string): boolean {
  try {
    window[area].setItem(`shonin.${key}`, value);
    return true;
  } catch {
    return false;
  }
}

export function forgetAllBut(area: Area, kept: string[]): void {
  try {
    for (const key of Object.keys(window[area]))
      if (key.startsWith("shonin.") && !kept.some((each) => key === `shonin.${each}`))
        window[area].removeItem(key);
  } catch {
    // Blocked storage holds nothing.
  }
}
