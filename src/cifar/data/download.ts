import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import { writeAtomically } from "../../contract/write.js";
import { InputError, messageOf } from "../../math/input-error.js";

const OFFICIAL_URL = "https://www.cs.toronto.edu/~kriz/cifar-10-binary.tar.gz";
const OFFICIAL_MD5 = "c32a1d4ab5d03f1284b67883e8d87530";
/** The archive is under 200 MB. */
const MAX_BYTES = 400 * 2 ** 20;

export interface DownloadOptions {
  url?: string;
  md5?: string;
  /** The folder that keeps the archive. */
  cache?: string;
  /** `total` is 0 when the server does not say. */
  onBytes?(received: number, total: number): void;
}

export function cacheFolder(): string {
  return process.env.RATECHECK_CACHE || join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "ratecheck");
}

const md5Of = (bytes: Uint8Array): string => createHash("md5").update(bytes).digest("hex");

const rootOf = (error: unknown): unknown => ((error as Error).cause ? rootOf((error as Error).cause) : error);

/** The path of the official binary archive, downloaded unless a whole copy is cached. Nothing unverified is kept. */
export async function cachedArchive(options: DownloadOptions = {}): Promise<string> {
  const { url = process.env.RATECHECK_CIFAR_URL || OFFICIAL_URL, md5 = OFFICIAL_MD5 } = options;
  const path = join(options.cache ?? cacheFolder(), "cifar-10-binary.tar.gz");
  if ((await readFile(path).then(md5Of, () => "")) === md5) return path;

  const fail = (fault: string): InputError =>
    new InputError(
      `Cannot download CIFAR-10 from ${url}: ${fault}. Run the command again, set RATECHECK_CIFAR_URL to a mirror, ` +
        "or fetch cifar-10-binary.tar.gz yourself and give it to --data.",
    );
  const chunks: Uint8Array[] = [];
  let [received, total] = [0, 0];
  try {
    const response = await (await import("./proxy.js")).fetchThroughProxy(url);
    if (!response.ok || !response.body) throw fail(`the server answered ${response.status}`);
    total = Number(response.headers.get("content-length"));
    for await (const chunk of response.body) {
      chunks.push(chunk);
      received += chunk.length;
      if (received > MAX_BYTES) throw fail(`it sent more than ${MAX_BYTES / 2 ** 20} MB`);
      options.onBytes?.(received, total);
    }
  } catch (error) {
    if (error instanceof InputError) throw error;
    const cause = messageOf(rootOf(error));
    throw fail(total > 0 ? `it was cut short at ${received} of ${total} bytes (${cause})` : cause);
  }
  const bytes = Buffer.concat(chunks);
  const found = md5Of(bytes);
  if (found !== md5) throw fail(`its ${received} bytes have the MD5 checksum ${found}, where ${md5} was expected`);
  await writeAtomically(path, bytes);
  return path;
}
