import type { Command } from "commander";
import { print, printJson } from "../output.js";

export function defineList(program: Command): void {
  program
    .command("list")
    .description("list the built-ins, with their equations and claims")
    .argument("[name]", "only this built-in")
    .action(async (only: string | undefined, { json }: { json?: boolean }) => {
      const { BUILT_IN_NAMES, builtIn } = await import("../../subjects/resolve.js");
      const { describeClaim } = await import("../../contract/claim.js");
      const { describeSumClaim } = await import("../../checks/sums/statement.js");
      const { shapeOf } = await import("../../contract/subject.js");
      const { listingOf } = await import("../../subjects/equations.js");
      const subjects = (only ? [only] : BUILT_IN_NAMES).map(builtIn).map((subject) => {
        const { name, description, hyper, supports, claims, sumClaims } = subject;
        return {
          name,
          description,
          shape: shapeOf(subject),
          hyper,
          supports,
          claims: [
            ...claims.map((claim) => ({ ...claim, statement: describeClaim(claim) })),
            ...sumClaims.map((claim) => ({ ...claim, statement: describeSumClaim(claim) })),
          ],
          equations: listingOf(subject)?.lines,
        };
      });
      if (json) return printJson({ subjects });
      const width = Math.max(...subjects.flatMap(({ claims }) => claims.map(({ id }) => id.length)));
      for (const { name, description, claims, equations = [] } of subjects) {
        print(`${name}: ${description}`);
        for (const line of equations) print(`    ${line}`);
        for (const claim of claims) print(`  ${claim.id.padEnd(width)}  ${claim.statement}`);
      }
    });
}
