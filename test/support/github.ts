import { once } from "node:events";
import { mkdtempSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { gitIn } from "./repo.ts";

const site = "http://github.localhost/acme/sum";

/** One repository on loopback, with as much of GitHub's API as the real `gh` needs. `env` leads gh and git to it. */
export async function startGitHub(parent) {
  const folder = mkdtempSync(join(parent, "github-"));
  gitIn(folder, "init", "--quiet", "--bare", "--initial-branch=main", "acme/sum.git");
  writeFileSync(join(folder, "ssh"), `#!/bin/sh\ncd '${folder}' && exec sh -c "$2"\n`, { mode: 0o755 });
  const pulls = [];
  const issues = new Map();

  function answer(url, { query = "", variables = {}, body }) {
    const edited = /\/pulls\/(\d+)$/.exec(url);
    if (edited) return Object.assign(pulls[edited[1] - 1], { body });
    if (query.includes("createPullRequest")) {
      const number = pulls.length + 1;
      pulls.push({
        ...variables.input,
        id: `PR${number}`,
        number,
        state: "OPEN",
        url: `${site}/pull/${number}`,
      });
      return { data: { createPullRequest: { pullRequest: pulls.at(-1) } } };
    }
    const nodes = pulls.filter(
      (pull) => pull.headRefName === (variables.headBranch ?? variables.headRefName),
    );
    const repository = {
      id: "R1",
      name: "sum",
      owner: { login: "acme" },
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
    response.setHeader("content-type", "application/json").end(JSON.stringify(answer(request.url, body)));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const proxy = `http://127.0.0.1:${server.address().port}`;
  return {
    site,
    pulls,
    issues,
    remote: "git@github.localhost:acme/sum.git",
    path: join(folder, "acme/sum.git"),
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
