import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** The licence and notice of each package that one of these files belongs to, which those licences require. */
export function licencesOf(files) {
  const folders = new Set(files.flatMap((file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? []));
  const sections = [...folders].map((folder) => {
    const { name, version, license, main } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
    const notices = readdirSync(folder).filter((file) => /^(licen[cs]e|notice|copying)/i.test(file));
    const texts = notices.map((file) => readFileSync(join(folder, file), "utf8").trim());
    if (texts.length === 0) texts.push(...licenceElsewhere(folder, main, license));
    return [`${name} ${version} (${license})`, ...texts].join("\n\n");
  });
  const heading = "The files in this folder include code from these packages.";
  return `${[heading, ...sections.sort()].join(`\n\n${"=".repeat(80)}\n`)}\n`;
}

/** Some packages state their licence only at the end of the README, or in a comment in their code. */
function licenceElsewhere(folder, main, license) {
  const find = (pattern, file) => file && pattern.exec(readFileSync(join(folder, file), "utf8"))?.[0].trim();
  const readme = readdirSync(folder).find((file) => /^readme/i.test(file));
  const notice = find(/^#* *licen[cs]e\b[\s\S]*/im, readme) ?? find(/\/\*(?:(?!\*\/).)*?licen[cs]e.*?\*\//is, main);
  if (!notice) throw new Error(`${folder} is bundled, but has no licence to ship with it.`);
  // Apache's licence must be given in full, and its text is the same in every package.
  return license === "Apache-2.0" ? [notice, readFileSync("node_modules/mathjs/LICENSE", "utf8").trim()] : [notice];
}
