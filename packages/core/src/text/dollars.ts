export function dollars(usd: number): string {
  return usd > 0 && usd < 0.005 ? "<$0.01" : `$${usd.toFixed(2)}`;
}

/** An amount that a person chose, which is never rounded: $10, $7.50, $0.125. */
export function exactDollars(usd: number): string {
  return `$${usd}`.replace(/\.\d$/, "$&0");
}
