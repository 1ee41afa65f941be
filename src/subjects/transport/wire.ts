import type { NamedPoints } from "../../contract/subject.js";
import { freshVector, type Vector } from "../../math/vector.js";

// How numbers and vectors are written in the protocol: see docs/protocol.md.

export const PROTOCOL_VERSION = 1;

export type WireNumber = number | string;
export type WireVector = string | WireNumber[];

/** The program broke the protocol. The message follows "its program". */
export class Breach extends Error {}

const NON_FINITE = ["NaN", "Infinity", "-Infinity"];

export function excerpt(value: unknown): string {
  if (value instanceof Float64Array) return `a vector of length ${value.length}`;
  const text = typeof value === "string" ? value : (JSON.stringify(value) ?? "nothing");
  return text.length > 200 ? `${text.slice(0, 200)}…` : text;
}

export function encodeNumber(value: number): WireNumber {
  return Number.isFinite(value) ? value : String(value);
}

/** Writes a vector as text. A program that takes raw vectors gets them in a frame instead. */
export function encodeVector(x: Vector, base64: boolean): WireVector {
  return base64 ? Buffer.from(x.buffer, x.byteOffset, x.byteLength).toString("base64") : Array.from(x, encodeNumber);
}

export function decodeNumber(value: unknown, what: string): number {
  if (typeof value === "number") return value;
  if (NON_FINITE.includes(value as string)) return Number(value);
  throw new Breach(`sent ${excerpt(value)} for ${what}, where a number, "NaN", "Infinity" or "-Infinity" belongs`);
}

export function decodeVector(value: unknown, what: string): Vector {
  if (value instanceof Float64Array) return value;
  if (Array.isArray(value)) return Float64Array.from(value, (entry) => decodeNumber(entry, `an entry of ${what}`));
  if (typeof value === "string") {
    const x = freshVector(Buffer.byteLength(value, "base64") >> 3);
    const written = Buffer.from(x.buffer, x.byteOffset, x.byteLength).write(value, "base64");
    if (value.length === 4 * Math.ceil(written / 3) && written === x.byteLength) return x;
  }
  throw new Breach(`sent ${excerpt(value)} for ${what}, where a vector belongs`);
}

/** An iterate, with the other points and numbers that the program has `named` beside it. */
export function decodeIterate(x: unknown, named: unknown, what: string): Vector | NamedPoints {
  if (named === undefined) return decodeVector(x, what);
  if (typeof named !== "object" || !named || Array.isArray(named)) {
    throw new Breach(`sent ${excerpt(named)} for "named", where an object of vectors and numbers belongs`);
  }
  const others = Object.entries(named).map(([name, value]) => {
    const isNumber = typeof value === "number" || NON_FINITE.includes(value);
    return [name, isNumber ? Number(value) : decodeVector(value, name)];
  });
  return { ...Object.fromEntries(others), x: decodeVector(x, what) };
}

/** A line of the program's is one of three things. */
export type Message = { result: unknown } | { error: unknown; lacks?: unknown } | Question;
export type Question = { ask: string } & Record<string, unknown>;

export function strayOutput(text: string): Breach {
  return new Breach(
    `printed ${JSON.stringify(excerpt(text.trimEnd()))} to its standard output, which is for the protocol alone. ` +
      "Print to standard error instead",
  );
}

export function parseMessage(line: string): Message {
  let message: unknown;
  try {
    message = JSON.parse(line);
  } catch {
    const bare = /^\s*\{.*?[[,:]\s*-?(nan|inf|infinity)\s*[\],}]/i.exec(line)?.[1];
    if (bare) throw new Breach(`sent ${bare}, which is not JSON. Write "NaN", "Infinity" or "-Infinity", in quotes`);
  }
  if (typeof message === "object" && message && ("result" in message || "ask" in message || "error" in message)) {
    return message as Message;
  }
  throw strayOutput(line);
}
