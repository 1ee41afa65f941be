import fc from "fast-check";
import { expect, test } from "vitest";
import { Breach, decodeVector, encodeVector, parseMessage } from "../../src/subjects/transport/wire.js";

const vectors = fc.float64Array({ maxLength: 20 });

test("a vector survives in both encodings, apart from the sign of 0 in decimal", () => {
  const property = fc.property(vectors, fc.boolean(), (x, base64) => {
    const back = decodeVector(JSON.parse(JSON.stringify(encodeVector(x, base64))), "x");
    expect([...back]).toEqual([...x].map((value) => (base64 ? value : value + 0)));
  });
  fc.assert(property, { seed: 1 });
});

test("a damaged line gives a message or a breach, and nothing else", () => {
  const property = fc.property(vectors, fc.boolean(), fc.nat(), fc.nat(4), fc.string(), (x, base64, at, cut, junk) => {
    const line = JSON.stringify({ result: { x: encodeVector(x, base64) } });
    const place = at % line.length;
    try {
      decodeVector(parseMessage(line.slice(0, place) + junk + line.slice(place + cut)).result?.x, "x");
    } catch (error) {
      expect(error).toBeInstanceOf(Breach);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test.each([[[null]], [["1"]], ["AAAA"], ["not base64!!"], [undefined]])("%j is no vector", (value) => {
  expect(() => decodeVector(value, "x")).toThrow(Breach);
});
