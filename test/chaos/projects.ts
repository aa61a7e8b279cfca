import { pathToFileURL } from "node:url";
import { repoIn } from "../support/scenario.ts";

// Every line names its run, and so does the answer: a write by a step that lost its lease can be told apart.
const standIn = `run=$(od -An -N8 -tx1 /dev/urandom | tr -d ' ')
cat >/dev/null
sleep 300 >/dev/null 2>&1 &
if test -e careless && grep -q none answer; then verdict=wrong; else verdict=right; fi
for line in 1 2 3 4 5; do echo "run $run line $line"; sleep 0.2; done
echo "$verdict $run" >answer
`;

const files = {
  ".stand-in.sh": standIn,
  answer: "none\n",
  "check.sh": 'echo "checking $(cat answer)"\nsleep 0.3\ngrep -q right answer\n',
  "shonin.toml": 'test = "sh check.sh"\n',
};

/** Three projects. In the first, a task's first answer fails the tests. */
export function createProjects(cluster) {
  return Promise.all(
    [{ ...files, careless: "" }, files, files].map(async (content, index) => {
      const repo = repoIn(cluster, content, { name: `project-${index + 1}` });
      const settings = { memory: "512M", testConcurrency: 2 };
      const { id } = await cluster.client.createProject({ repo: pathToFileURL(repo.path).href, settings });
      return { id, repo };
    }),
  );
}
