// At four bytes each, this leaves room for the id within a file name's 255 bytes.
const SLUG_CHARACTERS = 40;

/** Latin letters lose their accents; other scripts are kept, as git allows. */
export function branchName(taskId: string, prompt: string): string {
  const words = prompt
    .trimStart()
    .slice(0, 1000)
    .normalize("NFKD")
    .toLowerCase()
    .replace(/\p{Default_Ignorable_Code_Point}|['’]/gu, "")
    .replace(/(\p{Script=Latin})\p{M}+/gu, "$1")
    .normalize("NFC")
    .match(/[\p{L}\p{N}][\p{L}\p{N}\p{M}]*/gu);
  return `shonin/${taskId}-${words === null ? "task" : shorten(words.join("-"))}`;
}

function shorten(slug: string): string {
  const characters = [...slug];
  if (characters.length <= SLUG_CHARACTERS) return slug;
  const lastBreak = characters.lastIndexOf("-", SLUG_CHARACTERS);
  return characters.slice(0, lastBreak >= SLUG_CHARACTERS / 2 ? lastBreak : SLUG_CHARACTERS).join("");
}
