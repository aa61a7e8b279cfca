import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { writeScript } from "../../apps/daemon/src/git/testing/project.ts";
import { repoIn } from "../support/scenario.ts";

// Every line names its run, and so does the answer: a write by a step that lost its lease can be told apart.
const standIn = `run=$(od -An -N8 -tx1 /dev/urandom | tr -d ' ')
grep -o "A word from the person" | head -1
sleep 300 >/dev/null 2>&1 &
if test -e careless && grep -q none answer; then verdict=wrong; else verdict=right; fi
for line in 1 2 3 4 5; do echo "run $run line $line"; sleep 0.2; done
echo "$verdict $run" >answer
if test -d test; then echo >test/second.test.js; fi
if test -e limit.js; then echo 'exports.isOver = (n) => n > 3;' >limit.js; fi
`;

const files = {
  ".stand-in.sh": standIn,
  answer: "none\n",
  "check.sh": 'echo "checking $(cat answer)"\nsleep 0.3\ngrep -q right answer\n',
  "shonin.toml": 'test = "sh check.sh"\n',
};

/**
 * Five projects, which between them have every kind of job. In the first, a task's first answer fails the tests,
 * and its second is reviewed and mutated. In the second each task has a baseline of its own, adds a test, and is
 * rechecked and merged. The third has no baseline, so a job of its own prepares it. The fourth has no tests. The
 * fifth is only asked questions.
 */
const kinds = [
  { more: { careless: "", "limit.js": "" }, settings: { review: true } },
  { more: { "test/first.test.js": "" }, lands: true },
  {
    settings: {
      baseline: false,
      setup: "sleep 0.4; mkdir node_modules; echo $SHONIN_TASK >node_modules/for",
    },
  },
  { settings: { test: false } },
  { kind: "question" },
];

export function createProjects(cluster) {
  return Promise.all(
    kinds.map(async ({ more, settings: own, ...traits }, index) => {
      const repo = repoIn(cluster, { ...files, ...more }, { name: `project-${index + 1}` });
      // So that a push lasts long enough to be struck.
      writeScript(join(repo.path, ".git/hooks/pre-receive"), "sleep 0.3");
      const settings = { memory: "512M", testConcurrency: 2, ...own };
      const { id } = await cluster.client.createProject({ repo: pathToFileURL(repo.path).href, settings });
      return { id, repo, ...traits };
    }),
  );
}
