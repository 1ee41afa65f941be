import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** The licence and notice of each package that has code in an esbuild bundle, which those licences require. */
export function licencesOf({ outputs }) {
  const files = Object.values(outputs).flatMap(({ inputs }) => Object.keys(inputs));
  const folders = new Set(files.flatMap((file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? []));
  const sections = [...folders].map((folder) => {
    const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
    const notices = readdirSync(folder).filter((file) => /^(licen[cs]e|notice|copying)/i.test(file));
    const texts = notices.map((file) => readFileSync(join(folder, file), "utf8").trim());
    // Some packages have their licence only at the end of the README.
    if (texts.length === 0) texts.push(licenceInReadme(folder));
    return [`${name} ${version} (${license})`, ...texts].join("\n\n");
  });
  const heading = "The files in this folder include code from these packages.";
  return `${[heading, ...sections.sort()].join(`\n\n${"=".repeat(80)}\n`)}\n`;
}

function licenceInReadme(folder) {
  const readme = readdirSync(folder).find((file) => /^readme/i.test(file));
  const text = readme && /^#* *licen[cs]e\b[\s\S]*/im.exec(readFileSync(join(folder, readme), "utf8"))?.[0];
  if (!text) throw new Error(`${folder} is bundled, but has no licence to ship with it.`);
  return text.trim();
}
