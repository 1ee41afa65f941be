import { existsSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { createFilesMatcher, createPathsMatcher, getTsconfig, parseTsconfig, type TsConfigResult } from "get-tsconfig";

/** An alias stands for a folder, as "@" does for "@/*". */
const withoutStar = (pattern: string): string => pattern.replace(/[/\\]\*$/, "");

function referencesOf({ path, config }: TsConfigResult): TsConfigResult[] {
  return (config.references ?? []).flatMap((reference) => {
    const file = resolve(dirname(path), reference.path, reference.path.endsWith(".json") ? "" : "tsconfig.json");
    try {
      return { path: file, config: parseTsconfig(file) };
    } catch {
      // A referenced file that cannot be read must not hide the paths of the others.
      return [];
    }
  });
}

/**
 * The `paths` that a file gets through the `references` of its tsconfig.json, as in Vite's templates, which jiti does
 * not follow. A file that no project includes, such as ratecheck.config.ts, takes the first one that has any.
 */
export function referencedAliases(file: string): Record<string, string> {
  const nearest = getTsconfig(dirname(file));
  const projects = (nearest ? referencesOf(nearest) : []).filter(({ config }) => config.compilerOptions?.paths);
  const project = projects.find((one) => createFilesMatcher(one)(file)) ?? projects.at(0);
  if (!project) return {};
  const placesOf = createPathsMatcher(project);
  return Object.fromEntries(
    Object.keys(project.config.compilerOptions?.paths ?? {}).flatMap((pattern) => {
      const name = withoutStar(pattern);
      const places = name.includes("*") ? [] : (placesOf?.(pattern) ?? []).map(withoutStar);
      const place = places.find(existsSync) ?? places.at(0);
      return place ? [[name, resolve(place)]] : [];
    }),
  );
}
