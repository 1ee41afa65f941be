import { writeFileSync } from "node:fs";
import { examplesPage } from "./pepit.js";
import { generatedPages } from "./tables.js";

for (const [page, text] of [...(await generatedPages()), await examplesPage()]) writeFileSync(page, text);
