import { inspect } from "node:util";
import { distance } from "fastest-levenshtein";

/** A fault in what the user gave us. Its message is complete: the command prints it alone and exits 2. */
export class InputError extends Error {
  override name = "InputError";
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : typeof error === "string" ? error : inspect(error);
}

/** Two neighbours exchanged are two edits, but a likelier slip than any one: "adma" is nearer to "adam" than to "admm". */
function typingDistance(typed: string, meant: string): number {
  const edits = distance(typed, meant);
  if (edits !== 2) return edits;
  let at = 0;
  while (typed[at] === meant[at]) at++;
  return typed.slice(0, at) + typed[at + 1] + typed[at] + typed.slice(at + 2) === meant ? 0.5 : edits;
}

/** The sentence that follows "unknown name": the nearest choice if one is near, and otherwise all of them. */
export function suggest(name: string, choices: readonly string[]): string {
  const distances = choices.map((choice) => typingDistance(name.toLowerCase(), choice.toLowerCase()));
  const least = Math.min(...distances);
  return least <= Math.max(2, name.length / 3) && least < name.length
    ? `Did you mean "${choices[distances.indexOf(least)]}"?`
    : `Choose from: ${choices.join(", ")}.`;
}
