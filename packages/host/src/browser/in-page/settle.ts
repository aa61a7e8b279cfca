/** Scrolls through the top `height` pixels, so that whatever loads on sight does. */
export async function scrollThrough(height: number): Promise<void> {
  for (const image of document.querySelectorAll("img")) image.loading = "eager";
  const end = Math.min(height, document.documentElement.scrollHeight);
  for (let top = innerHeight * 0.8; top < end - innerHeight * 0.2; top += innerHeight * 0.8) {
    scrollTo({ top, behavior: "instant" });
    await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve, 20)));
  }
  scrollTo({ top: 0, left: 0, behavior: "instant" });
}

/** Waits a while for fonts, then ends each animation, or holds an endless one at its start. */
export async function freeze(): Promise<void> {
  await Promise.race([document.fonts.ready, new Promise((resolve) => setTimeout(resolve, 2000))]);
  const roots: (Document | ShadowRoot)[] = [document];
  for (const root of roots) {
    for (const { shadowRoot } of root.querySelectorAll("*")) if (shadowRoot) roots.push(shadowRoot);
    for (const animation of root.getAnimations()) {
      try {
        animation.finish();
      } catch {
        animation.pause();
        if (animation.timeline === document.timeline) animation.currentTime = 0;
      }
    }
    for (const drawing of root.querySelectorAll("svg")) {
      drawing.pauseAnimations();
      drawing.setCurrentTime(0);
    }
  }
}
