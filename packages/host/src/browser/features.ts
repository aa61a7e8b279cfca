/** Chromium draws these as pages of their own in every new window, unseen, for a second of CPU. */
const addressBar = ["WebUIOmniboxPopup", "WebUIOmniboxAimPopup"];

/** Chromium reads only the last such flag, so ours repeats what Playwright's turns off for Chrome on Unix. */
const offForPlaywright = [
  "AimEnabled",
  "AvoidCorsURLLoaderRestartOnRedirect",
  "AvoidUnnecessaryBeforeUnloadCheckSync",
  "DestroyProfileOnBrowserClose",
  "HttpsFirstBalancedModeAutoEnable",
  "HttpsUpgrades",
  "LensOverlay",
  "MediaRouter",
  "NetworkTimeServiceQuerying",
  "OptimizationHints",
  "PaintHolding",
  "PreconnectToSearch",
  "SuppressFullscreenFromUnfocusedView",
  "ThirdPartyStoragePartitioning",
];

export const disableFeatures: string = `--disable-features=${[...addressBar, ...offForPlaywright].join(",")}`;
