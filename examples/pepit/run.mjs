// Solves one example, given its name and its constants as JSON:
//
//   node examples/pepit/run.mjs fixed_point_problems/halpern_iteration '{"n": 6}'

import { worstCase } from "ratecheck";
import { examples } from "./index.mjs";

const [name, constants = "{}"] = process.argv.slice(2);
if (Object.hasOwn(examples, name)) {
  const { status, lower, upper } = await worstCase(...examples[name](JSON.parse(constants)));
  console.log({ status, lower, upper });
} else {
  console.error(`Choose from:\n${Object.keys(examples).sort().join("\n")}`);
  process.exitCode = 2;
}
