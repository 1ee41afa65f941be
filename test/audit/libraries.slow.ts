// Audits the real libraries that .ci/python installs. Their versions move, so no list of findings is fixed here.
import { spawnSync } from "node:child_process";
import { expect } from "vitest";
import { project } from "../cli/project.js";
import { PYTHON, pythonTest } from "../python/interpreter.js";

/** Runs each script that it is given, and prints the positions of those that end well, and so show nothing. */
const RUNNER = `
import json, sys
for position, script in enumerate(json.load(sys.stdin)):
    try:
        exec(script, {})
        print(position)
    except (NameError, SyntaxError, ImportError):
        raise
    except Exception:
        pass`;

/** Each library, the share of its classes that must be driven, and one class that must be sound and known by name. */
const LIBRARIES = [
  ["torch.optim", 1, "AdamW", "adamw"],
  ["timm", 0.95, "Lion", "lion"],
  ["transformers.optimization", 0.85, "get_linear_schedule_with_warmup", undefined],
  ["keras", 0.95, "Adam", "adam (keras)"],
  ["optax", 0.95, "adam", "adam"],
];

pythonTest.for(LIBRARIES)(
  "%s is driven, and each script shows its finding",
  async ([target, share, sound, identity]) => {
    const { ratecheck, folder } = project();
    const { findings } = (await ratecheck("audit", target, "--timeout", "60", "--json")).json();
    expect(findings.filter(({ error }) => error)).toEqual([]);
    const driven = findings.filter(({ check }) => check === "driven");
    expect(driven.filter(({ verdict }) => verdict === "holds").length / driven.length).toBeGreaterThanOrEqual(share);

    const own = findings.filter(({ subject }) => subject === sound);
    expect(own.filter(({ verdict }) => verdict === "refuted" || verdict === "inconclusive")).toEqual([]);
    if (identity) expect(own.find(({ check }) => check === "reference").identity).toBe(identity);

    const scripts = findings.filter(({ verdict }) => verdict === "refuted").map(({ script }) => script);
    const env = { KERAS_BACKEND: "torch", ...process.env };
    const ended = spawnSync(PYTHON, ["-c", RUNNER], {
      input: JSON.stringify(scripts),
      cwd: folder,
      env,
      encoding: "utf8",
    });
    expect([ended.status, ended.stdout], ended.stderr).toEqual([0, ""]);
  },
);
