// A frame is a line of JSON, followed by the bytes of the vectors that its `raw` lists: see docs/protocol.md.
import type { Point } from "../../contract/subject.js";
import { freshVector, type Vector } from "../../math/vector.js";
import type { Pipe } from "./pipe.js";
import { Breach, encodeVector, excerpt, type Message, parseMessage, strayOutput } from "./wire.js";

/** The limit on a line, and again on its raw vectors. It allows ten million parameters as decimal text. */
const MAX_MEGABYTES = 256;
const MAX_BYTES = MAX_MEGABYTES * 2 ** 20;
const FIRST_BUFFER_BYTES = 2 ** 16;
const [NEWLINE, BRACE] = [0x0a, 0x7b];

/** A matrix. As text it is an array of its rows; raw, the rows follow one another. */
export class Rows {
  readonly rows: readonly Vector[];

  constructor(rows: readonly Vector[]) {
    this.rows = rows;
  }
}

/** A field of a message is sent as a vector if it is a `Float64Array`. */
export function asVector(x: Point): Vector {
  return x instanceof Float64Array ? x : Float64Array.from(x);
}

function bytesOf(x: Vector): Uint8Array {
  return new Uint8Array(x.buffer, x.byteOffset, x.byteLength);
}

function isRawEntry(entry: unknown): entry is [name: string, length: number] {
  return Array.isArray(entry) && typeof entry[0] === "string" && Number.isInteger(entry[1]) && entry[1] >= 0;
}

/** Messages to and from one program. */
export class Frames {
  /** How the program takes vectors. Only one that takes them raw may send them so. */
  vectors: "array" | "base64" | "raw" | undefined;
  /** What the program was in the middle of writing when it ended, as a sentence. */
  unfinished?: string;
  private readonly pipe: Pick<Pipe, "read" | "write">;
  private outgoing = Buffer.allocUnsafeSlow(FIRST_BUFFER_BYTES);
  private incoming = Buffer.allocUnsafeSlow(FIRST_BUFFER_BYTES);
  /** The bytes of `incoming` that have been read and not yet used. */
  private from = 0;
  private to = 0;

  constructor(pipe: Pick<Pipe, "read" | "write">) {
    this.pipe = pipe;
  }

  send(message: Record<string, unknown>): void {
    const header: Record<string, unknown> = {};
    const raw: [string, number][] = [];
    const parts: Vector[] = [];
    let rawBytes = 0;
    for (const name in message) {
      const value = message[name];
      const rows = value instanceof Float64Array ? [value] : value instanceof Rows ? value.rows : undefined;
      if (!rows) header[name] = value;
      else if (this.vectors === "raw") {
        let length = 0;
        for (const row of rows) length += parts[parts.push(row) - 1].length;
        raw.push([name, length]);
        header.raw = raw;
        rawBytes += 8 * length;
      } else {
        const texts = rows.map((row) => encodeVector(row, this.vectors === "base64"));
        header[name] = value instanceof Rows ? texts : texts[0];
      }
    }
    const line = `${JSON.stringify(header)}\n`;
    const length = Buffer.byteLength(line) + rawBytes;
    if (length > this.outgoing.length) this.outgoing = Buffer.allocUnsafeSlow(2 * length);
    let filled = this.outgoing.write(line);
    for (const part of parts) {
      this.outgoing.set(bytesOf(part), filled);
      filled += part.byteLength;
    }
    this.pipe.write(this.outgoing, length);
  }

  /** Gives the program's next message, or nothing if the program ends first. */
  receive(): Message | undefined {
    // Each message sent is answered by exactly one, so anything more is stray.
    if (this.from < this.to) throw this.stray();
    const line = this.readLine();
    if (line === undefined) return undefined;
    const message = parseMessage(line);
    if (!("raw" in message)) return message;
    if (this.vectors === "raw") return this.readVectors(message) ? message : undefined;
    // Any other `raw` is an unknown key, which is ignored.
    if (!Array.isArray(message.raw) || !message.raw.some(isRawEntry)) return message;
    throw new Breach('sent raw vectors, but did not list "raw" among its capabilities');
  }

  private text(): string {
    return this.incoming.toString("utf8", this.from, Math.min(this.to, this.from + 1000));
  }

  private stray(): Breach {
    const text = this.text().split("\n")[0];
    if (this.vectors !== "raw" || !/[\0\uFFFD]/.test(text)) return strayOutput(text);
    return new Breach('sent more bytes than its "raw" announced, where each length counts doubles of 8 bytes');
  }

  private readLine(): string | undefined {
    this.from = this.to = 0;
    for (;;) {
      if (this.to > MAX_BYTES) throw new Breach(`wrote a line of more than ${MAX_MEGABYTES} MB`);
      if (this.to === this.incoming.length) this.incoming = Buffer.concat([this.incoming], 2 * this.to);
      const searched = this.to;
      this.to += this.pipe.read(this.incoming, searched);
      if (this.to === searched) {
        if (searched > 0) this.unfinished = `It left this line without its end: ${excerpt(this.text())}`;
        return undefined;
      }
      if (this.incoming[0] !== BRACE && !/^[ \t\uFEFF]*(\{|$)/.test(this.text())) throw this.stray();
      const end = this.incoming.subarray(0, this.to).indexOf(NEWLINE, searched);
      if (end < 0) continue;
      this.from = end + 1;
      return this.incoming.toString("utf8", 0, end).trimStart();
    }
  }

  /** Puts each vector in its field, and says whether all of them came. */
  private readVectors(message: Record<string, unknown>): boolean {
    const { raw } = message;
    if (!Array.isArray(raw) || !raw.every(isRawEntry)) {
      throw new Breach(`sent ${excerpt(raw)} for "raw", where names and lengths belong, such as [["x",10]]`);
    }
    const announced = raw.reduce((bytes, [, length]) => bytes + 8 * length, 0);
    if (announced > MAX_BYTES) throw new Breach(`announced more than ${MAX_MEGABYTES} MB of vectors in one message`);
    if ("result" in message) message.result = Object(message.result);
    const fields = (message.result ?? message) as Record<string, unknown>;
    let received = 0;
    for (const [name, length] of raw) {
      const vector = freshVector(length);
      const bytes = bytesOf(vector);
      let filled = this.incoming.copy(bytes, 0, this.from, this.to);
      this.from += filled;
      while (filled < bytes.length) {
        const count = this.pipe.read(bytes, filled);
        if (count === 0) {
          this.unfinished = `It sent only ${received + filled} of the ${announced} bytes that its "raw" announced`;
          return false;
        }
        filled += count;
      }
      received += filled;
      fields[name] = vector;
    }
    return true;
  }
}
