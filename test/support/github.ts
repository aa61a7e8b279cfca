import { once } from "node:events";
import { mkdtempSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { gitIn } from "./repo.ts";

const siteOf = (owner) => `http://github.localhost/${owner}/sum`;
const remoteOf = (owner) => `git@github.localhost:${owner}/sum.git`;

/** A repository and its forks on loopback, with as much of GitHub's API as the real `gh` needs. `env` leads gh and git to it. */
export async function startGitHub(parent) {
  const folder = mkdtempSync(join(parent, "github-"));
  gitIn(folder, "init", "--quiet", "--bare", "--initial-branch=main", "acme/sum.git");
  writeFileSync(join(folder, "ssh"), `#!/bin/sh\ncd '${folder}' && exec sh -c "$2"\n`, { mode: 0o755 });
  const pulls = [];
  const issues = new Map();
  const pathOf = (owner) => join(folder, owner, "sum.git");
  const forks = new Set();
  const describe = (login) => ({ id: login, name: "sum", owner: { login } });

  function createPull({ repositoryId, headRefName: head, ...input }) {
    const [headRefName, login = repositoryId] = head.split(":").reverse();
    gitIn(pathOf(login), "rev-parse", "--verify", `refs/heads/${headRefName}`);
    gitIn(pathOf(repositoryId), "rev-parse", "--verify", `refs/heads/${input.baseRefName}`);
    const number = pulls.length + 1;
    pulls.push({
      ...input,
      repositoryId,
      headRefName,
      headRepositoryOwner: { login },
      isCrossRepository: login !== repositoryId,
      id: `PR${number}`,
      number,
      state: "OPEN",
      url: `${siteOf(repositoryId)}/pull/${number}`,
    });
    return pulls.at(-1);
  }

  function answer(url, { query = "", variables = {}, body }) {
    const edited = /\/pulls\/(\d+)$/.exec(url);
    if (edited) return Object.assign(pulls[edited[1] - 1], { body });
    if (query.includes("createPullRequest"))
      return { data: { createPullRequest: { pullRequest: createPull(variables.input) } } };
    const owner = variables.owner ?? /owner: "(\w+)"/.exec(query)?.[1];
    const branch = variables.headBranch ?? variables.headRefName;
    const nodes = pulls.filter((pull) => pull.repositoryId === owner && pull.headRefName === branch);
    const repository = {
      ...describe(owner),
      url: siteOf(owner),
      parent: forks.has(owner) ? describe("acme") : null,
      hasIssuesEnabled: true,
      viewerPermission: "WRITE",
      defaultBranchRef: { name: "main" },
      pullRequests: { totalCount: nodes.length, nodes },
      issue: issues.get(variables.number),
    };
    return { data: { repository, repo_000: repository } };
  }

  const server = createServer(async (request, response) => {
    const body = await json(request).catch(() => ({}));
    const answered = await Promise.resolve()
      .then(() => answer(request.url, body))
      .catch(({ message }) => ({ errors: [{ message }] }));
    response.setHeader("content-type", "application/json").end(JSON.stringify(answered));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const proxy = `http://127.0.0.1:${server.address().port}`;
  return {
    site: siteOf("acme"),
    pulls,
    issues,
    remote: remoteOf("acme"),
    path: pathOf("acme"),
    fork(owner) {
      gitIn(folder, "clone", "--quiet", "--bare", pathOf("acme"), pathOf(owner));
      forks.add(owner);
      return { site: siteOf(owner), remote: remoteOf(owner), path: pathOf(owner) };
    },
    env: {
      GH_HOST: "github.localhost",
      GH_TOKEN: "made-up-token",
      HTTP_PROXY: proxy,
      HTTPS_PROXY: proxy,
      GIT_SSH_COMMAND: join(folder, "ssh"),
      GIT_SSH_VARIANT: "simple",
    },
    close: () => server.close(),
  };
}
