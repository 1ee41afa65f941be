import { writeFileSync } from "node:fs";
import { generatedPages } from "./tables.js";

for (const [page, text] of await generatedPages()) writeFileSync(page, text);
