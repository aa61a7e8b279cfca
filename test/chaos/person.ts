import { needsPerson } from "@shonin/core/task/states";

/** Submits a task and sees it through. `story` gathers what a server acknowledged, and what the stream said. */
export async function seeThrough(network, story, signal) {
  const request = { project: story.project.id, prompt: `Answer question ${story.number}` };
  const { id } = await network.ask((client) => client.createTask(request, `question-${story.number}`));
  story.id = id;

  for await (const frame of network.streaming.followTask(id, { signal })) {
    if (frame.type === "end") return;
    story.seen.push(frame);
    if (needsPerson(frame.state)) await network.ask((client) => decide(client, story));
  }
}

/** It looks first, since the last try may have got through. */
async function decide(client, story) {
  const { id, state, plan, parked } = await client.getTask(story.id);
  try {
    if (state === "awaiting_approval") {
      await client.approve(id, { planHash: plan.hash });
      story.acknowledged.push("plan_approved");
    } else if (parked?.reason === "interrupted") {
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
