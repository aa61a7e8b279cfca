// A small static site, whose tests read its markup and so cannot see its layout.

export const page = (more = "") => `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<title>Tide tables</title>
<link rel="stylesheet" href="style.css">
<header>Tide tables</header>
<main>
  <h1>Today at North Quay</h1>
  <p id="storm" class="warning" hidden>The harbour is closed for a storm.</p>
  <ul>
    <li><span>Low water</span> <b>04:12</b></li>
    <li><span>High water</span> <b>10:31</b></li>
    <li><span>Low water</span> <b>16:40</b></li>
  </ul>${more}
</main>
</html>
`;

export const style = (more = "") => `body { margin: 0; font: 20px/1.5 sans-serif; color: #1c2b3a; }
header { padding: 20px 24px; background: #1c3d5e; color: white; font-weight: bold; }
main { max-width: 860px; margin: auto; padding: 24px; }
ul { padding: 0; }
li { display: flex; justify-content: space-between; padding: 16px 0; border-top: 1px solid #ccd5de; }
.warning { padding: 16px; background: #fdeccb; }
${more}`;

export const site = {
  "index.html": page(),
  "style.css": style(),
  "serve.js": `const { readFile } = require("node:fs");
require("node:http")
  .createServer(({ url }, response) =>
    readFile(url === "/" ? "index.html" : url.slice(1), (error, body) => {
      const type = url.endsWith(".css") ? "text/css" : "text/html";
      response.writeHead(error ? 404 : 200, { "content-type": type }).end(body);
    }),
  )
  .listen(process.env.PORT, "127.0.0.1");
`,
  "test/page.test.js": `const html = require("node:fs").readFileSync("index.html", "utf8");
require("node:test").test("the storm warning is hidden", () => {
  require("node:assert").match(html, /id="storm"[^>]* hidden/);
});
`,
  "shonin.toml": 'test = "node --test"\n\n[preview]\ncommand = "node serve.js"\n',
};
