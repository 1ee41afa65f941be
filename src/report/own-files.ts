import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { statIfAny } from "../contract/stat.js";
import { InputError } from "../math/input-error.js";

export const PDF = "report.pdf";
export const PAGE = "report.html";

/** Every page that ratecheck has written begins with this text, which tells it from a user's own page. */
export const PAGE_OPENING = `<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
`;

/** The content that a write to this path would destroy. */
const contentOf = (path: string): Buffer => (statIfAny(path)?.isFile() ? readFileSync(path) : Buffer.alloc(0));

function refuseUnless(path: string, isOurs: (content: Buffer) => boolean): void {
  const content = contentOf(path);
  if (content.length === 0 || isOurs(content)) return;
  throw new InputError(`${path} would be overwritten, and is not ratecheck's. Write somewhere else, or delete it.`);
}

export function refuseForeignPdf(path: string): void {
  refuseUnless(path, (pdf) => pdf.includes("/Creator (ratecheck)"));
}

const digestOf = (content: string | Buffer): string => createHash("sha256").update(content).digest("hex");
const DIGESTS = /<meta name="ratecheck-sha256" content="(\w+) (\w+)">\n/;

/** Adds the digests of the page and of its PDF, by which the next report sees that either was edited. */
export function withDigests(page: string, pdf: Buffer): string {
  const digests = `<meta name="ratecheck-sha256" content="${digestOf(page)} ${digestOf(pdf)}">\n`;
  return PAGE_OPENING + digests + page.slice(PAGE_OPENING.length);
}

function refuseIfEdited(path: string, content: string | Buffer, digest: string): void {
  if (content.length === 0 || digestOf(content) === digest) return;
  throw new InputError(`${path} would be overwritten, and has been edited. Write somewhere else, or delete it.`);
}

export function refuseForeignReport(folder: string): void {
  refuseForeignPdf(join(folder, PDF));
  // Git may have changed the line endings.
  const page = contentOf(join(folder, PAGE)).toString().replaceAll("\r", "");
  refuseUnless(join(folder, PAGE), () => page.startsWith(PAGE_OPENING));
  const digests = DIGESTS.exec(page);
  // The pages of version 0.1 have no digests.
  if (!digests) return;
  refuseIfEdited(join(folder, PAGE), page.replace(DIGESTS, ""), digests[1]);
  refuseIfEdited(join(folder, PDF), contentOf(join(folder, PDF)), digests[2]);
}

/** The earlier report's PNG files that are still as it wrote them. Its page holds a copy of each. */
export function earlierFigures(folder: string): string[] {
  const page = contentOf(join(folder, PAGE)).toString();
  return [...page.matchAll(/<figure data-file="([a-z0-9-]+\.png)"><img [^>]*src="data:image\/png;base64,([^"]*)"/g)]
    .filter(([, name, copy]) => contentOf(join(folder, name)).toString("base64") === copy)
    .map(([, name]) => join(folder, name));
}

export function refuseForeignFigures(figures: ReadonlyMap<string, Buffer>, earlier: readonly string[]): void {
  for (const [path, png] of figures) refuseUnless(path, (content) => earlier.includes(path) || content.equals(png));
}
