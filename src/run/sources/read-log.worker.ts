// Preloaded into each Node process that `hashSources` starts, to log the files that it reads. Python has its own
// sitecustomize.py for this.
import fs from "node:fs";
import module, { type LoadHook } from "node:module";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { isMainThread, threadId } from "node:worker_threads";

const log = fs.openSync(join(process.env.RATECHECK_READS as string, `node-${process.pid}-${threadId}`), "a");

function note(file: unknown): void {
  const isUrl = file instanceof URL && file.protocol === "file:";
  const path = isUrl ? fileURLToPath(file) : file;
  if (typeof path !== "string" || !fs.existsSync(path)) return;
  const stats = fs.statSync(path, { bigint: true });
  if (stats.isFile()) fs.writeSync(log, `${JSON.stringify([resolve(path), `${stats.mtimeNs}`])}\n`);
}

/** Makes a function note the file that one of its arguments names. */
function watch(owner: object, name: string, position = 0): void {
  const watched = new Proxy(Reflect.get(owner, name), {
    apply(original, self, args) {
      note(args[position]);
      return Reflect.apply(original, self, args);
    },
  });
  Reflect.set(owner, name, watched);
}

/** Node's loader of ES modules does not go through `fs`, as `require` and jiti do. */
export const load: LoadHook = (url, context, next) => {
  note(new URL(url));
  return next(url, context);
};

if (isMainThread) {
  for (const name of ["readFileSync", "readFile", "createReadStream"]) watch(fs, name);
  watch(fs.promises, "readFile");
  watch(process, "dlopen", 1);
  module.syncBuiltinESMExports();
  // Node 20 has only `register`, which later versions deprecate.
  const { registerHooks } = module as { registerHooks?(hooks: { load: LoadHook }): void };
  if (registerHooks) registerHooks({ load });
  else module.register(import.meta.url);
}
