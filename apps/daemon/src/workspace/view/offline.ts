import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import type { Command, Overlay, View } from "@shonin/host/run/types";
import { followLinks, isWithin, locate, pathsIn } from "./paths.ts";

/** `layers` takes what is written to the caches. Without it they are read-only. */
export type Offline = { checkout: string | null; layers: string | null };

/** What package managers log in with, which every other command is left. */
const REGISTRY_LOGINS = `
  ~/.npmrc ~/.yarnrc ~/.yarnrc.yml ~/.bunfig.toml ~/.config/pnpm ~/.config/pip ~/.pip ~/.config/uv
  ~/.config/pypoetry ~/.cargo/credentials ~/.cargo/credentials.toml ~/.m2/settings.xml ~/.gradle/gradle.properties
  ~/.composer/auth.json ~/.config/composer/auth.json ~/.bundle/config ~/.hex/hex.config ~/.nuget/NuGet`
  .trim()
  .split(/\s+/);

/** Narrows a view for a command that nobody has approved: no network, no secret, and no write outside its folder. */
export function takeOffline(
  view: View,
  { cwd, env }: Command,
  home: string,
  { checkout, layers }: Offline,
): View {
  // A network namespace does not cut off the sockets in /run, such as Docker's.
  const closed = ["/run", ...(checkout === null ? [] : [followLinks(checkout)])];
  const logins = REGISTRY_LOGINS.map((path) => locate(path, home, env)).filter(existsSync);
  const programs = pathsIn(env, /^(PATH|VIRTUAL_ENV)$/).filter(
    (path) => !closed.includes(path) && closed.some((folder) => isWithin(path, folder)),
  );
  const caches = view.writable.filter((path) => path !== cwd);
  const layered = layers === null ? [] : caches.filter((path) => !isWithin(layers, path));
  const overlays = layered.map((path, index): Overlay => {
    const [upper, work] = [join(layers ?? "", `cache-${index}`), join(layers ?? "", `cache-${index}.work`)];
    for (const folder of [upper, work]) mkdirSync(folder, { recursive: true });
    return { path, lower: path, upper, work };
  });
  const readOnly = [...view.readOnly, ...programs, ...caches.filter((path) => !layered.includes(path))];
  return {
    ...view,
    isOffline: true,
    hidden: [...view.hidden, ...closed, ...logins],
    readOnly: readOnly.filter((path) => !closed.includes(followLinks(path)) && !logins.includes(path)),
    writable: [cwd],
    overlays: [...(view.overlays ?? []), ...overlays],
  };
}
