import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { descentSource, project } from "../cli/project.js";

test("runs that update one baseline at once lose no record", async () => {
  const names = ["a", "b", "c"];
  // Each run waits until all have read the baseline.
  const { path, ratecheck } = project({
    "all.mjs": `import { readdirSync, writeFileSync } from "node:fs";
      writeFileSync(process.pid + ".ready", "");
      while (readdirSync(".").filter((name) => name.endsWith(".ready")).length < ${names.length}) {
        await new Promise((resolve) => setTimeout(resolve, 20));
      }
      export default [${names.map((name) => descentSource(name))}];`,
  });
  const update = (name) => ratecheck(...`gate all.mjs --subject ${name} --update --runs 1 --workers 1`.split(" "));
  expect((await Promise.all(names.map(update))).map(({ status }) => status)).toEqual([0, 0, 0]);
  expect(JSON.parse(readFileSync(path("all.baseline.json"), "utf8")).subjects.map(({ name }) => name)).toEqual(names);
});
