import type { Page } from "@shonin/core/api/responses";

type Read<Item> = (query: { cursor?: string; limit: number }) => Promise<Page<Item>>;

const largestPage = 200;

/** The first `count` items of a list, or all of them. */
export async function readPages<Item>(read: Read<Item>, count = Infinity): Promise<Page<Item>> {
  const items: Item[] = [];
  let next: string | null = null;
  do {
    const limit = Math.min(largestPage, count - items.length);
    const page: Page<Item> = await read({ cursor: next ?? undefined, limit });
    items.push(...page.items);
    next = page.next;
  } while (next !== null && items.length < count);
  return { items, next };
}
