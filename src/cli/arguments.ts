import { type Command, InvalidArgumentError } from "commander";
import type { HyperSetting, HyperSpec } from "../contract/hyper.js";
import type { OptionTable, OptionValues, Shard } from "../contract/options.js";

export function parseNumber(text: string): number {
  const value = text.trim() === "" ? Number.NaN : Number(text.replaceAll("_", ""));
  if (!Number.isFinite(value)) throw new InvalidArgumentError("It must be a number.");
  return value;
}

export function parseInteger(text: string): number {
  const value = parseNumber(text);
  if (!Number.isSafeInteger(value)) throw new InvalidArgumentError("It must be a whole number.");
  return value;
}

function parseList(text: string): string[] {
  return text.trim().split(/\s*,\s*/);
}

function parseShard(text: string): Shard {
  const [index, count] = /^(\d+)\/(\d+)$/.exec(text)?.slice(1).map(Number) ?? [];
  if (!(index >= 1 && index <= count)) throw new InvalidArgumentError("Write i/n, with i from 1 to n, such as 2/8.");
  return { index, count };
}

function parseValue(text: string): number | string {
  return text === "" || Number.isNaN(Number(text)) ? text : Number(text);
}

function parseSetting(text: string): HyperSetting {
  if (text === "true" || text === "false") return text === "true";
  const ends = text.split("..");
  if (ends.length === 2) return { min: parseValue(ends[0].trim()), max: parseValue(ends[1].trim()) };
  // A word names a choice. A formula's symbol is shorter, or has a capital or a digit, except for the four listed.
  const word = /^[a-z][a-z-]{3,}$/.test(text) && !["kappa", "sigma", "momentum", "epsilon"].includes(text);
  return word ? { oneOf: [text] } : parseValue(text);
}

/** Collects `--hyper a=0.1,b=1/L --hyper c=0..0.9`; a JSON object is taken as it is. */
function parseHyper(text: string, earlier: HyperSpec = {}): HyperSpec {
  if (text.trimStart().startsWith("{")) {
    try {
      return { ...earlier, ...JSON.parse(text) };
    } catch {
      throw new InvalidArgumentError("It is not valid JSON.");
    }
  }
  const entries = text.split(/,(?=\s*\w+\s*=)/).map((pair) => {
    const [, key, value] = /^\s*(\w+)\s*=\s*(\S.*?)\s*$/.exec(pair) ?? [];
    if (!key) throw new InvalidArgumentError("Write key=value, such as learningRate=1/L or momentum=0.5..0.9.");
    return [key, parseSetting(value)];
  });
  return { ...earlier, ...Object.fromEntries(entries) };
}

const PARSERS: { [Kind in keyof OptionValues]: (text: string, earlier: never) => OptionValues[Kind] } = {
  flag: () => true,
  text: String,
  numberOrText: parseValue,
  list: parseList,
  integer: parseInteger,
  number: parseNumber,
  count: parseInteger,
  seconds: parseNumber,
  hyper: parseHyper,
  shard: parseShard,
};

function flagOf(name: string): string {
  return `--${name.replace(/[A-Z]/g, "-$&").toLowerCase()}`;
}

/** Writes options as they would be typed. One that is undefined or false is left out. */
export function wordsOf(options: object): string[] {
  const word = (value: unknown): string => (typeof value === "object" ? JSON.stringify(value) : `${value}`);
  return Object.entries(options).flatMap(([name, value]) => {
    if (value === undefined || value === false) return [];
    return value === true ? [flagOf(name)] : [flagOf(name), ...[value].flat().map(word)];
  });
}

export function addOptions(command: Command, table: OptionTable): Command {
  for (const [name, { kind, value, help, advice }] of Object.entries(table)) {
    command.option(`${flagOf(name)}${value ? ` <${value}>` : ""}`, help, (text, earlier: unknown): unknown => {
      try {
        return PARSERS[kind](text, earlier as never);
      } catch (error) {
        throw advice ? new InvalidArgumentError(`${(error as Error).message} ${advice}`) : error;
      }
    });
  }
  return command;
}
