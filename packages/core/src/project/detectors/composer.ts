import {
  type Detection,
  hasEntries,
  hasFile,
  type Repository,
  readManifest,
  type Table,
  tableAt,
} from "./repository.ts";

export function detectComposer(repo: Repository): Detection | null {
  if (!hasFile(repo, "composer.json")) return null;
  const manifest = readManifest(repo, "composer.json");
  const packages = Object.keys({ ...tableAt(manifest, "require"), ...tableAt(manifest, "require-dev") });
  // Names with no slash are PHP itself and its extensions. An install also writes the autoloader.
  const needsInstall = packages.some((name) => name.includes("/")) || hasEntries(manifest.autoload);
  const install = `composer install --no-interaction${hasFile(repo, "composer.lock") ? "" : " && rm -f composer.lock"}`;
  return {
    test: testCommand(repo, manifest, packages),
    setup: needsInstall ? install : undefined,
  };
}

function testCommand(repo: Repository, manifest: Table, packages: string[]): string | undefined {
  if (tableAt(manifest, "scripts").test) return "composer test";
  if (!hasFile(repo, "phpunit.xml", "phpunit.xml.dist", "phpunit.dist.xml")) return undefined;
  return packages.includes("pestphp/pest") ? "vendor/bin/pest" : "vendor/bin/phpunit";
}
