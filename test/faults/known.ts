import ruleFaults from "./rules.js";
import ruleTwins from "./rules-twins.js";
import solverFaults from "./solvers.js";
import solverTwins from "./solvers-twins.js";

/** The first fault that each twin is the mended form of. It serves for those that follow, up to the next. */
const TWINS = {
  ...{ F01: "F01-twin", F02: "F02-twin", F03: "F03-twin", F04: "F04-F05-twin", F06: "F06-F07-twin", F08: "F08-twin" },
  ...{ F09: "F09-F13-twin", F14: "F14-twin", F15: "F15-twin", F16: "F16-twin", F17: "F17-twin", F18: "F18-twin" },
  ...{ F19: "F19-twin", F20: "F20-twin", F21: "halving-armijo", F23: "cubic-wolfe", F24: "armijo-bfgs" },
  ...{ F26: "matrix-free-cg", F27: "hestenes-stiefel-cg", F28: "matrix-free-cg", F29: "plain-nelder-mead" },
};

export const KNOWN_FAULTS = [...ruleFaults, ...solverFaults]
  .filter(({ name }) => /^F\d\d$/.test(name))
  .map((fault) => {
    const [, twin] = Object.entries(TWINS).findLast(([first]) => first <= fault.name);
    return { fault, twin: [...ruleTwins, ...solverTwins].find(({ name }) => name.startsWith(twin)) };
  });

/** Both sides of each of the six disputes. */
export const DISPUTED = ruleTwins.filter(({ name }) => /\bC[1-6] /.test(name));
