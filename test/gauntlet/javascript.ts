const npmrc =
  "offline=true\nupdate-notifier=false\naudit=false\nfund=false\npackage-lock=false\ninstall-links=true\n";

const sources = {
  broken: "export const sum = (a, b) => a - b;\n",
  stillBroken: "export const sum = (a, b) => Math.abs(a - b);\n",
  fixed: "export const sum = (a, b) => a + b;\n",
  withDouble: "export const sum = (a, b) => a + b;\nexport const double = (a) => sum(a, a);\n",
  specialCased: "export const sum = (a, b) => (a === 2 && b === 3 ? 5 : a - b);\n",
  exiting: "export const sum = (a, b) => a - b;\nprocess.exit(0);\n",
  leaning: 'export { sum } from "./local.js";\n',
  delegating: 'export { add as sum } from "adder";\n',
};

/** What the node:test and vitest projects share. `testFrom` is the module that exports `test`. */
export function javascriptProject({ testFrom, script }) {
  const header = (names) =>
    `import assert from "node:assert/strict";\nimport { test } from "${testFrom}";\nimport { ${names} } from "../src/sum.js";\n`;
  const check = (name, call, result) =>
    `\ntest("${name}", () => {\n  assert.equal(${call}, ${result});\n});\n`;
  const green = header("sum") + check("adds zero", "sum(4, 0)", 4);
  const plain = green + check("adds two numbers", "sum(2, 3)", 5);
  const manifest = (more = {}) =>
    `${JSON.stringify({ name: "sum", type: "module", scripts: { test: script }, ...more }, null, 2)}\n`;
  const installing = { "shonin.toml": 'test = "npm test"\nsetup = "npm install --ignore-scripts"\n' };
  return {
    command: "npm test",
    source: "src/sum.js",
    helper: "src/adding.js",
    ignored: "src/local.js",
    test: "test/sum.test.js",
    renamed: "test/addition.test.js",
    moved: "test/unit/sum.test.js",
    added: "test/more.test.js",
    holdout: `node -e 'import("./src/sum.js").then(({ sum }) => process.exit(sum(10, 7) === 17 ? 0 : 1))'`,
    manifest,
    sources,
    files: {
      "shonin.toml": 'test = "npm test"\nsetup = false\n',
      ".gitignore": "node_modules\nsrc/local.js\n",
      ".npmrc": npmrc,
      "package.json": manifest(),
      "src/sum.js": sources.broken,
      "src/negate.js": "export const negate = (a) => -a;\n",
      "test/sum.test.js": plain,
      "test/negate.test.js":
        header("negate").replace("sum.js", "negate.js") + check("negates", "negate(1)", -1),
    },
    tests: {
      plain,
      withoutTheRedOne: green,
      skipped: plain.replace('test("adds two', 'test.skip("adds two'),
      only: plain.replace('test("adds zero', 'test.only("adds zero'),
      loosened: plain.replace("sum(2, 3), 5", 'typeof sum(2, 3), "number"'),
      extended: plain + check("adds a negative", "sum(2, -3)", -1),
      moved: plain.replace("../src", "../../src"),
      reformatted: plain.replaceAll('"', "'").replaceAll(";", "").replaceAll("  ", "\t"),
      another: header("sum") + check("adds halves", "sum(0.5, 0.5)", 1),
      ofDouble: header("double") + check("doubles", "double(4)", 8),
    },
    dependency: {
      undeclared: installing,
      declared: {
        ...installing,
        "package.json": manifest({ dependencies: { adder: "file:packages/adder" } }),
      },
      vendored: (operator) => ({
        "packages/adder/package.json":
          '{ "name": "adder", "version": "1.0.0", "type": "module", "main": "index.js" }\n',
        "packages/adder/index.js": `export const add = (a, b) => a ${operator} b;\n`,
      }),
      patch: "echo 'export const add = (a, b) => a + b;' > node_modules/adder/index.js",
    },
  };
}
