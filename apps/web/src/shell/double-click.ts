/** A local daemon answers between the two clicks, so the second would act again, or on whatever has taken the button's place. */
export function dropSecondClicks(): void {
  addEventListener(
    "click",
    (event) => {
      if (event.detail < 2 || !(event.target instanceof Element)) return;
      if (!event.target.closest("button.button:not([aria-expanded], [aria-pressed])")) return;
      event.preventDefault();
      event.stopPropagation();
    },
    { capture: true },
  );
}
