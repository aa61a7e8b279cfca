import { getOneMessage, sendMessage } from "execa";
import { openDatabase } from "../../database/database.ts";
import { openQueues } from "../queue.ts";

// Holds a job until it is sent a message, and then shuts down in order.
const { location, redisUrl, timing } = await getOneMessage();
const database = await openDatabase(location);
const queues = await openQueues(database, redisUrl, { timing, onError: () => {} });
const release = getOneMessage();
const queue = queues.get("held");
queue.work(
  async () => {
    await sendMessage("holding");
    await release;
  },
  { concurrency: 2 },
);
await queue.add("held", "from the child");
await release;
await queues.close();
await database.close();
