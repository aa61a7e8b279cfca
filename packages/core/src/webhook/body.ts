import type { Webhook } from "../api/webhooks.ts";
import { labelPark } from "../task/advice.ts";
import { inert } from "../text/clean.ts";
import { cutMiddle } from "../text/cut.ts";
import type { Message, TaskMessageType } from "./message.ts";

const headlines: Record<TaskMessageType, string> = {
  "task.awaiting_approval": "has a plan to approve",
  "task.parked": "needs a person",
  "task.done": "is done",
  "task.merge_refused": "was not merged",
  "task.cancelled": "was cancelled",
};

/** Slack refuses a message with over 50 blocks, or a block of over 3000 characters. */
const slack = { blocks: 50, characters: 3000 };

export function bodyOf(message: Message, format: Webhook["format"], publicUrl: string | undefined): string {
  if (message.type === "webhook.test")
    return JSON.stringify(format === "slack" ? { text: "This is a test from shonin." } : message);

  const { data } = message;
  const url = publicUrl ? `${publicUrl.replace(/\/+$/, "")}/tasks/${data.id}` : null;
  if (format === "standard") return JSON.stringify({ ...message, data: { ...data, url } });

  const outcome = data.verdict?.label ?? (data.parked && labelPark(data.parked));
  const headline = `Task ${data.id} ${headlines[message.type]}${outcome ? `: ${outcome}` : ""}`;
  const cautions = data.verdict?.notes.filter(({ tone }) => tone === "caution") ?? [];
  const paragraphs = [
    `${data.project.name}: ${data.title}`,
    data.parked?.message,
    data.merge?.message,
    data.verdict?.sentence,
    ...cautions.map(({ text }) => `Caution: ${text}`),
  ];
  // Only the server's own words go where markup is read. Services that imitate Slack show `text` alone.
  const linked = url ? `<${escaped(url)}|${escaped(headline)}>` : escaped(headline);
  const blocks = [
    { type: "section", text: { type: "mrkdwn", text: linked, verbatim: true } },
    ...paragraphs.flatMap((text) => (text?.trim() ? [plainSection(text)] : [])),
  ];
  return JSON.stringify({
    text: linked,
    blocks: blocks.slice(0, slack.blocks),
    unfurl_links: false,
    unfurl_media: false,
  });
}

function plainSection(words: string): object {
  const whole = escaped(inert(words));
  const text =
    whole.length <= slack.characters
      ? whole
      : escaped(cutMiddle(inert(words), slack.characters / "&amp;".length));
  return { type: "section", text: { type: "plain_text", text, emoji: false } };
}

function escaped(text: string): string {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}
