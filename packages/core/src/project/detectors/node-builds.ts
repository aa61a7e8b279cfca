import { inFolder, type Repository, readManifest, type Table, tableAt } from "./repository.ts";

type Member = { folder: string; manifest: Table };

/** Scripts that run by themselves, and the words that show one of them to do the building. */
const automatic = ["pretest", "test", "prepare", "postinstall"];
const builds = /\b(build|compile|turbo|nx|wireit)\b(?!\/)/;
const exclusion = /--[\w-]{0,30}(ignore|exclude)[\w-]{0,30}([= ]+[^\s-]\S*)+/gi;
const outputFolder = /(?<=^|[\s"'])(?:\.\/)?((?:dist|build|lib|out)\/)/;

/**
 * Builds what the tests need and is not committed: the packages of a workspace that another one imports,
 * dependencies first, and the output that a test script names.
 * In a person's checkout those files are left from an earlier build, and a fresh folder has none.
 */
export function neededBuilds(
  repo: Repository,
  root: Table,
  folders: string[],
  manager: string,
): string | undefined {
  if (buildsItself(root)) return undefined;
  const members = folders.map((folder) => ({
    folder,
    manifest: readManifest(repo, `${folder}/package.json`),
  }));
  const byName = new Map(members.map((member) => [member.manifest.name, member]));
  const siblingsOf = (manifest: Table): Member[] =>
    ["dependencies", "devDependencies", "peerDependencies"]
      .flatMap((field) => Object.keys(tableAt(manifest, field)))
      .flatMap((name) => byName.get(name) ?? []);

  const seen = new Set<Member>();
  function withDependencies(member: Member): Member[] {
    if (seen.has(member)) return [];
    seen.add(member);
    return [...siblingsOf(member.manifest).flatMap(withDependencies), member];
  }

  const tracked = new Set(repo.paths);
  const tested = [...members, { folder: "", manifest: root }].filter(
    ({ manifest }) => "test" in tableAt(manifest, "scripts"),
  );
  const imported = tested
    .flatMap(({ manifest }) => siblingsOf(manifest))
    .flatMap(withDependencies)
    .filter((member) => needsBuild(member, tracked));
  const needed = new Set([...imported, ...tested.filter((member) => testsOutput(member, repo.paths))]);
  const build = `${manager} run build`;
  return (
    [...needed].map(({ folder }) => (folder ? inFolder(folder, build) : build)).join(" && ") || undefined
  );
}

function testsOutput({ folder, manifest }: Member, paths: string[]): boolean {
  const scripts = tableAt(manifest, "scripts");
  const output = outputFolder.exec(String(scripts.test).replace(exclusion, ""))?.[1];
  const compiles = buildsItself(manifest) || /\btsc\b/.test(`${scripts.pretest} ${scripts.test}`);
  if (!output || compiles || !("build" in scripts)) return false;
  return !paths.some((path) => path.startsWith(folder ? `${folder}/${output}` : output));
}

function needsBuild({ folder, manifest }: Member, tracked: Set<string>): boolean {
  const scripts = tableAt(manifest, "scripts");
  const entries = JSON.stringify([manifest.main, manifest.exports]).match(/[\w./@-]+\.[cm]?js(?=")/g) ?? [];
  const isMissing = entries.some((entry) => !tracked.has(`${folder}/${entry.replace(/^\.\//, "")}`));
  return isMissing && "build" in scripts && !("prepare" in scripts);
}

function buildsItself(manifest: Table): boolean {
  return automatic.some((name) => builds.test(String(tableAt(manifest, "scripts")[name])));
}
