import { relative } from "node:path";

/** A vitest reporter that ends a run of several files with the time that each took, slowest first. */
export default class FileTimes {
  onTestRunEnd(modules) {
    if (modules.length < 2) return;
    const rows = modules
      .map((module) => {
        const { collectDuration, duration } = module.diagnostic();
        return { file: relative(".", module.moduleId), seconds: (collectDuration + duration) / 1000 };
      })
      .sort((a, b) => b.seconds - a.seconds);
    const quick = rows.filter(({ seconds }) => seconds < 1);
    const rest = { file: `the other ${quick.length}, each under a second`, seconds: sumOf(quick) };
    console.log("Time by file");
    for (const { file, seconds } of [...rows.slice(0, rows.length - quick.length), rest])
      console.log(`${seconds.toFixed(1).padStart(7)} s  ${file}`);
  }
}

function sumOf(rows) {
  return rows.reduce((sum, { seconds }) => sum + seconds, 0);
}
