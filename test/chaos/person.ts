import { setTimeout as sleep } from "node:timers/promises";
import { needsPerson } from "@shonin/core/task/states";

const interrupted = ["implement", "verify", "deliver"];

/** Submits a task and sees it through. `story` gathers what a server acknowledged, and what the stream said. */
export async function seeThrough(network, story, signal) {
  const { id: project, kind } = story.project;
  const request = { project, kind, prompt: `Answer question ${story.number}` };
  if (story.project.lands) request.settings = { env: { NUMBER: String(story.number) } };
  const { id } = await network.ask((client) => client.createTask(request, `question-${story.number}`));
  story.id = id;

  for await (const frame of network.streaming.followTask(id, { signal })) {
    if (frame.type === "end")
      return story.project.lands && frame.state === "done" && land(network, story, signal);
    story.seen.push(frame);
    if (needsPerson(frame.state)) await network.ask((client) => decide(client, story));
    // Every third person speaks up, during one kind of step.
    if (frame.type === "step_started" && frame.step === interrupted[(story.number / 3) % interrupted.length])
      await network.ask((client) => say(client, story));
  }
}

async function say(client, story) {
  try {
    if ((await client.getTask(story.id)).messages.length > 0) return;
    await client.say(story.id, "A word from the person");
    story.acknowledged.push("message_sent");
  } catch (error) {
    // The task may have ended meanwhile.
    if (error.status !== 409) throw error;
  }
}

/** Rechecks the task, and merges it into a branch of its own, which cannot have moved. */
async function land(network, story, signal) {
  const into = `target-${story.number}`;
  story.project.repo.git("branch", into, "main");
  const next = async (client) => {
    const { recheck, merge } = await client.getTask(story.id);
    if (recheck === null) await client.recheck(story.id);
    else if (merge === null || merge.message.includes("cut off twice"))
      await client.merge(story.id, { into });
    else return merge.status !== "pending";
  };
  while (!(await network.ask(next))) await sleep(200, undefined, { signal });
}

/** It looks first, since the last try may have got through. */
export async function decide(client, story) {
  const { id, state, plan, parked } = await client.getTask(story.id);
  try {
    if (state === "awaiting_approval") {
      await client.approve(id, { planHash: plan.hash });
      story.acknowledged.push("plan_approved");
    } else if (parked?.message.includes("cut off twice")) {
      await client.reply(id, {});
      story.acknowledged.push("replied");
    } else if (parked) {
      // No fault is an excuse for any other reason. The log keeps it for the report.
      await client.cancel(id);
    }
  } catch (error) {
    // An unanswered try can commit after the look.
    if (error.status !== 409) throw error;
  }
}
