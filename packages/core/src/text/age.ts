const units = [
  { suffix: "d", ms: 86_400_000 },
  { suffix: "h", ms: 3_600_000 },
  { suffix: "min", ms: 60_000 },
];

export function describeAge(ageMs: number): string {
  const unit = units.find(({ ms }) => ageMs >= ms);
  return unit ? `${Math.floor(ageMs / unit.ms)} ${unit.suffix} ago` : "just now";
}
