import type { Subject } from "../contract/subject.js";

export interface Reads<S> {
  subject: S;
  /** Names such as "hyper.momentum", filled in as the subject runs. */
  read: Set<string>;
  /** The names that were read and had no value. */
  unset: Set<string>;
}

/** The same optimizer, noting which keys of `known` and `hyper` it reads. */
export function watchReads<S extends Subject>(subject: S): Reads<S> {
  const [read, unset] = [new Set<string>(), new Set<string>()];
  const watch = <T extends object>(name: string, values: T): T =>
    new Proxy(values, {
      get(target, key) {
        if (typeof key === "string") read.add(`${name}.${key}`);
        if (typeof key === "string" && !(key in target)) unset.add(`${name}.${key}`);
        return Reflect.get(target, key);
      },
    });
  const { method, solve, create } = subject;
  const watched: S = {
    ...subject,
    method:
      method && ((x0, f, known, hyper) => method.call(subject, x0, f, watch("known", known), watch("hyper", hyper))),
    solve: solve && ((x0, f, known, hyper) => solve.call(subject, x0, f, watch("known", known), watch("hyper", hyper))),
    create: create && ((hyper, sizes, shapes) => create.call(subject, watch("hyper", hyper), sizes, shapes)),
  };
  return { subject: watched, read, unset };
}
