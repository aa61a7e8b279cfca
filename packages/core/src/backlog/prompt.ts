import { cutMiddle } from "../text/cut.ts";
import type { Item } from "./read.ts";
import { withoutMarkup } from "./wording.ts";

const maxBodyBytes = 64 * 1024;

/** The first line is the item's title, which lists and the commit show. */
export function promptFor({ file, line, title, headings, body }: Item): string {
  const place = headings.length > 0 ? `, under ${headings.map((heading) => `"${heading}"`).join(" > ")}` : "";
  return [
    withoutMarkup(cutMiddle(title, maxBodyBytes)),
    `This is the item on line ${line} of the backlog ${file}${place}:`,
    cutMiddle(body, maxBodyBytes),
    "Do this item, with all that is nested in it, and no other. The rest of the file is context. " +
      "Leave the item's line and every box in the file as they are: the server ticks the box, and undoes any tick of yours.",
  ].join("\n\n");
}
