import fc from "fast-check";
import { expect, test } from "vitest";
import { Frames, Rows } from "../../src/subjects/transport/frames.js";
import { Breach } from "../../src/subjects/transport/wire.js";

/** Reads `bytes` in pieces of at most `piece`, and keeps what is written. */
function framesOver(bytes, piece = Infinity, vectors = "raw") {
  let at = 0;
  const written = [];
  const frames = new Frames({
    read(target, offset) {
      const count = bytes.copy(target, offset, at, Math.min(bytes.length, at + piece));
      at += count;
      return count;
    },
    write: (source, length) => written.push(Buffer.from(source.subarray(0, length))),
  });
  frames.vectors = vectors;
  return { frames, written };
}

const frame = (header, bytes = 0) => Buffer.concat([Buffer.from(`${JSON.stringify(header)}\n`), Buffer.alloc(bytes)]);

function encoded(message, vectors) {
  const { frames, written } = framesOver(Buffer.alloc(0), 1, vectors);
  frames.send(message);
  return written[0];
}

const vectors = fc.float64Array({ maxLength: 20 });

test("raw vectors survive exactly, however the pipe splits them", () => {
  const property = fc.property(vectors, vectors, fc.integer({ min: 1, max: 99 }), (x, yielded, piece) => {
    const { frames } = framesOver(encoded({ ask: "gradient", note: "é", x, yielded }), piece);
    expect(frames.receive()).toMatchObject({ ask: "gradient", note: "é", x, yielded });
  });
  fc.assert(property, { seed: 1 });
});

test("a matrix is one raw vector, or else an array of rows", () => {
  const result = new Rows([Float64Array.of(1, 2), Float64Array.of(3, Number.NaN)]);
  expect(String(encoded({ result }, "array"))).toBe('{"result":[[1,2],[3,"NaN"]]}\n');
  const doubles = Buffer.from(Float64Array.of(1, 2, 3, Number.NaN).buffer);
  expect(encoded({ result })).toEqual(Buffer.concat([frame({ raw: [["result", 4]] }), doubles]));
});

test.each([
  [{ x: 2 }, /where names and lengths belong/],
  [[["x", -1]], /where names and lengths belong/],
  [[["x", 1.5]], /where names and lengths belong/],
  [[["x", 1e12]], /more than 256 MB/],
])("%j is refused as a list of raw vectors", (raw, message) => {
  expect(() => framesOver(frame({ result: {}, raw })).frames.receive()).toThrow(message);
});

test("too few bytes, too many, and bytes that were never announced are each named", () => {
  const header = { result: {}, raw: [["x", 2]] };
  const { frames: short } = framesOver(frame(header, 8));
  expect([short.receive(), short.unfinished]).toEqual([undefined, expect.stringContaining("only 8 of the 16 bytes")]);
  const { frames: long } = framesOver(frame(header, 24));
  expect(() => long.receive() && long.receive()).toThrow('more bytes than its "raw" announced');
  const { frames: plain } = framesOver(frame(header, 16), Infinity, "array");
  expect(() => plain.receive()).toThrow('did not list "raw" among its capabilities');
});

test("a damaged frame gives a message, an end or a breach, and nothing else", () => {
  const junk = fc.uint8Array({ maxLength: 6 });
  const property = fc.property(vectors, fc.nat(), fc.nat(4), junk, (x, at, cut, inserted) => {
    const bytes = encoded({ ask: "value", x });
    const place = at % bytes.length;
    try {
      framesOver(Buffer.concat([bytes.subarray(0, place), inserted, bytes.subarray(place + cut)])).frames.receive();
    } catch (error) {
      expect(error).toBeInstanceOf(Breach);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
