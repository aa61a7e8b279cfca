import type { PreviewSetting } from "./settings.ts";

export const previewLimits = { paths: 20, viewports: 4 };

export function withPreviewDefaults(setting: PreviewSetting): Required<PreviewSetting> {
  const { command, paths = ["/"], viewports = ["1440x900", "390x844"], gate = false } = setting;
  const sizes = viewports.map((viewport) => viewport.replace(/\s*[×X]\s*|\s*x\s*/, "x"));
  return { command, paths: [...new Set(paths)], viewports: [...new Set(sizes)], gate };
}
