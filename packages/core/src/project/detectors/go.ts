import { type Detection, hasFile, type Repository, readText } from "./repository.ts";

export function detectGo(repo: Repository): Detection | null {
  if (!hasFile(repo, "go.mod")) return null;
  const needsDownload = /^require\b/m.test(readText(repo, "go.mod")) && !hasFile(repo, "vendor/modules.txt");
  return {
    // `go test` exits 0 where there is no test at all.
    test: repo.paths.some((path) => path.endsWith("_test.go")) ? "go test ./..." : undefined,
    setup: needsDownload ? "go mod download" : undefined,
  };
}
