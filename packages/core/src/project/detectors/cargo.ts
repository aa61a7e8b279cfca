import { type Detection, hasEntries, hasFile, type Repository, readManifest } from "./repository.ts";

export function detectCargo(repo: Repository): Detection | null {
  if (!hasFile(repo, "Cargo.toml")) return null;
  const manifest = readManifest(repo, "Cargo.toml");
  const hasDependencies = ["dependencies", "dev-dependencies", "build-dependencies", "workspace"].some(
    (key) => hasEntries(manifest[key]),
  );
  return {
    // Where the root is a package too, plain `cargo test` leaves out the other members.
    test: "workspace" in manifest ? "cargo test --workspace" : "cargo test",
    // With no lock file a fetch would write one, and `cargo test` fetches what it needs anyway.
    setup: hasDependencies && hasFile(repo, "Cargo.lock") ? "cargo fetch --locked" : undefined,
  };
}
