import { inert } from "@shonin/core/text/clean";

// Styles travel as marks that no outside text can guess, and `render` makes all else inert.
// So no view can forget to, and nothing that an agent or a test printed can style itself.
const mark = `\0${Math.random().toString(36).slice(2)}:`;
const marks = new RegExp(`${mark}(\\d+);`);

export const bold = style(1, 22);
export const dim = style(2, 22);
export const red = style(31, 39);
/** In anything about a task, green is kept for the server's verdict. */
export const green = style(32, 39);
export const yellow = style(33, 39);
export const cyan = style(36, 39);

export function render(text: string, hasColour: boolean): string {
  const escapeCode = (code: string): string => (hasColour ? `\x1b[${code}m` : "");
  return text
    .split(marks)
    .map((part, index) => (index % 2 === 0 ? inert(part) : escapeCode(part)))
    .join("");
}

export function isFancy(stream: NodeJS.WriteStream): boolean {
  return stream.isTTY === true && !process.env.NO_COLOR && process.env.TERM !== "dumb";
}

function style(on: number, off: number): (text: string) => string {
  return (text) => `${mark}${on};${text}${mark}${off};`;
}
