import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { createCanvas, ImageData } from "@napi-rs/canvas";
import fc from "fast-check";
import { create, Header } from "tar";
import { expect, onTestFinished, test, vi } from "vitest";
import { CLASSES } from "../../src/cifar/data/dataset.js";
import { cachedArchive } from "../../src/cifar/data/download.js";
import { openDataset } from "../../src/cifar/data/open.js";
import { PIXELS } from "../../src/cifar/models.js";
import { batchFiles, records, sampleImages, scratch } from "./sample-data.js";

const IMAGES = sampleImages(10, 1);
const refusal = (text: string) => ({ name: "InputError", message: expect.stringContaining(text) });

function picture(index: number, format: "image/png" | "image/jpeg" = "image/png", side = 32): Buffer {
  const rgba = Uint8ClampedArray.from({ length: 4096 }, (_, i) =>
    i % 4 === 3 ? 255 : IMAGES.pixels[index * PIXELS + i - (i >> 2)],
  );
  const canvas = createCanvas(side, side);
  canvas.getContext("2d").putImageData(new ImageData(rgba, 32, 32), 0, 0);
  return canvas.toBuffer(format as "image/png");
}

const PICTURES: Record<string, Buffer> = Object.fromEntries(
  ["train", "test"].flatMap((split) => CLASSES.map((name, i) => [`${split}/${name}/0.png`, picture(i)])),
);

function pack(files: Record<string, Uint8Array | string>, gzip = true): string {
  const file = join(scratch(), "data.tar.gz");
  create({ file, cwd: scratch(files), gzip, sync: true }, ["."]);
  return file;
}

test("the binary archive and its folder give interleaved pixels", async () => {
  const files = { ...batchFiles(2), "cifar-10-batches-bin/test_batch.bin": records(IMAGES) };
  const data = await openDataset(pack(files));
  expect(data.label).toMatchObject({ kind: "binary batches", train: 10, test: 10 });
  expect(Buffer.compare(data.test.pixels, IMAGES.pixels)).toBe(0);
  expect(data.test.labels).toEqual(IMAGES.labels);
  for (const inner of ["", "cifar-10-batches-bin"])
    expect((await openDataset(join(scratch(files), inner))).label).toEqual(data.label);
});

test("images give the same data from a folder or an archive, whatever else lies about", async () => {
  const data = await openDataset(scratch(PICTURES));
  expect(Buffer.compare(data.train.pixels, IMAGES.pixels)).toBe(0);
  expect(data.train.labels).toEqual(IMAGES.labels);
  const renamed = Object.entries(PICTURES).map(([path, bytes]) => [`my data/${path.toUpperCase()}`, bytes]);
  const clutter = ["._0.png", ".DS_Store", "Thumbs.db", ".ipynb_checkpoints/0.png"].map((name) => [
    `my data/TRAIN/CAT/${name}`,
    "x",
  ]);
  const untidy = Object.fromEntries([...renamed, ...clutter]);
  for (const source of [pack(PICTURES), pack(untidy, false), scratch(untidy)]) {
    expect((await openDataset(source)).label).toEqual(data.label);
  }
  const more = await openDataset(scratch({ ...PICTURES, "train/cat/1.jpg": picture(3, "image/jpeg") }));
  expect(more.label).toMatchObject({ kind: "JPEG and PNG images", train: 11, test: 10 });
});

const { "test/frog/0.png": _, ...NO_FROG } = PICTURES;
const { "cifar-10-batches-bin/data_batch_3.bin": record, ...NO_THIRD } = batchFiles();

test.each<[string, Record<string, Uint8Array | string>]>([
  ["no images in test/frog/", NO_FROG],
  ["has 11 classes", { ...PICTURES, "train/cats/0.png": picture(0) }],
  ["is damaged, or not a JPEG", { ...PICTURES, "train/cat/1.jpg": "<html>" }],
  ["is damaged, or not a JPEG", { ...PICTURES, "train/cat/1.jpg": "" }],
  ["train/cat/1.jpg in", { ...PICTURES, "train/cat/1.jpg": picture(3, "image/jpeg").subarray(0, -200) }],
  ["train/cat/1.png in", { ...PICTURES, "train/cat/1.png": picture(3).subarray(0, -200) }],
  ["is 40×40, not 32×32", { ...PICTURES, "train/cat/1.png": picture(3, "image/png", 40) }],
  ["the folder of one copy", { ...PICTURES, "old/train/cat/0.png": picture(3) }],
  ["has no data_batch_3.bin", NO_THIRD],
  ["not a whole number of 3073-byte records", { ...NO_THIRD, "data_batch_3.bin": record.subarray(1) }],
  ["record 1 has the label 12", { ...NO_THIRD, "data_batch_3.bin": Buffer.alloc(3073, 12) }],
  ["Python and Matlab", { "cifar-10-batches-py/data_batch_1": "pickle" }],
])("bad data is refused with: %s", async (message, files) => {
  await expect(openDataset(scratch(files))).rejects.toMatchObject(refusal(message));
});

test("a broken link matters only where an image should be", async () => {
  const folder = scratch(batchFiles());
  symlinkSync("gone", join(folder, "latest"));
  expect((await openDataset(folder)).label.train).toBe(5);
  symlinkSync("gone", join(folder, "data_batch_1.bin"));
  await expect(openDataset(folder)).rejects.toMatchObject(refusal("data_batch_1.bin"));
});

test("archive entries write nowhere", async () => {
  const folder = scratch({ "cache/keep": "" });
  const escapes = { "../escaped.bin": record, [join(folder, "absolute.bin")]: record };
  const blocks = Object.entries({ ...escapes, ...batchFiles() }).flatMap(([path, bytes]) => {
    const header = Buffer.alloc(512);
    new Header({ path, size: bytes.length, type: "File" }).encode(header);
    return [header, bytes, Buffer.alloc(-bytes.length & 511)];
  });
  writeFileSync(join(folder, "cache", "data.tar"), Buffer.concat([...blocks, Buffer.alloc(1024)]));
  expect((await openDataset(join(folder, "cache", "data.tar"))).label.train).toBe(5);
  expect(readdirSync(folder, { recursive: true })).toHaveLength(3);
  expect(existsSync("../escaped.bin")).toBe(false);
});

test("an archive that was cut between two entries is refused", async () => {
  const archive = pack(PICTURES, false);
  writeFileSync(archive, readFileSync(archive).subarray(0, -1024));
  await expect(openDataset(archive)).rejects.toMatchObject(refusal("cut short"));
});

test("a damaged or truncated archive is refused, or reads as it did whole", async () => {
  const damage = fc.record({ at: fc.nat(), cut: fc.boolean(), flip: fc.integer({ min: 1, max: 255 }) });
  const path = join(scratch(), "damaged");
  // Only gzip has a checksum of the contents, so a plain archive is only cut.
  for (const gzip of [true, false]) {
    const archive = pack({ ...PICTURES, "train/truck/1.png": picture(9), "test/truck/1.png": picture(9) }, gzip);
    const [whole, { label }] = [readFileSync(archive), await openDataset(archive)];
    const property = fc.asyncProperty(damage, async ({ at, cut, flip }) => {
      const bytes = Buffer.from(whole);
      bytes[at % bytes.length] ^= flip;
      writeFileSync(
        path,
        gzip && !cut ? bytes : whole.subarray(0, gzip ? at % whole.length : (512 * at) % whole.length),
      );
      await openDataset(path).then(
        (data) => expect(data.label).toEqual(label),
        (error) => expect(error.name).toBe("InputError"),
      );
    });
    await fc.assert(property, { seed: 1, numRuns: 60 });
  }
});

/** An archive holds its files' times, so every mirror must serve the same one. */
let packed: Buffer | undefined;

async function mirror(answer: (response: ServerResponse, archive: Buffer) => void) {
  packed ??= readFileSync(pack(batchFiles()));
  const archive = packed;
  const served = { count: 0 };
  const server = createServer((_request, response) => {
    served.count++;
    answer(response, archive);
  });
  await new Promise<void>((listening) => server.listen(0, "127.0.0.1", listening));
  onTestFinished(() => void server.close().closeAllConnections());
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/cifar-10-binary.tar.gz`;
  return { server, served, url, cache: scratch(), md5: createHash("md5").update(archive).digest("hex") };
}

test("the archive is downloaded once, and again if the cached copy is spoilt", async () => {
  const options = await mirror((response, archive) => response.end(archive));
  const path = await cachedArchive(options);
  expect((await openDataset(await cachedArchive(options))).label.train).toBe(5);
  expect(options.served.count).toBe(1);
  writeFileSync(path, "spoilt");
  expect((await openDataset(await cachedArchive(options))).label.train).toBe(5);
  await expect(cachedArchive({ ...options, md5: undefined })).rejects.toThrow(
    "c32a1d4ab5d03f1284b67883e8d87530 was expected",
  );
});

/** A proxy that refuses to open tunnels, and answers every other request itself. */
async function proxy(variables: Record<string, string>) {
  const options = await mirror((response, archive) => response.end(archive));
  const tunnels: string[] = [];
  options.server.on("connect", (request, socket) => {
    tunnels.push(request.url);
    socket.end("HTTP/1.1 403 Forbidden\r\n\r\n");
  });
  onTestFinished(() => void vi.unstubAllEnvs());
  for (const name of Object.keys(process.env).filter((name) => /_proxy$/i.test(name))) vi.stubEnv(name, "");
  for (const [name, value] of Object.entries(variables))
    vi.stubEnv(name, value.replace("*", new URL(options.url).host));
  return { served: options.served, tunnels };
}

test.each([
  [{ HTTP_PROXY: "http://*" }, [1, 0]],
  [{ http_proxy: "*" }, [1, 0]],
  [{ HTTP_PROXY: "http://*", NO_PROXY: "localhost,127.0.0.1" }, [0, 1]],
])("with %j, the proxy and the server get %j requests", async (variables, counts) => {
  const [{ served }, options] = [await proxy(variables), await mirror((response, archive) => response.end(archive))];
  await cachedArchive(options);
  expect([served.count, options.served.count]).toEqual(counts);
});

test.each(["HTTPS_PROXY", "HTTP_PROXY"])("an https download asks %s for a tunnel", async (variable) => {
  const [{ tunnels }, options] = [await proxy({ [variable]: "*" }), await mirror(() => {})];
  await expect(cachedArchive({ ...options, url: options.url.replace("http", "https") })).rejects.toThrow("403");
  expect(tunnels).toEqual([new URL(options.url).host]);
});

test.each<[string, Parameters<typeof mirror>[0]]>([
  ["answered 404", (response) => response.writeHead(404).end()],
  ["MD5 checksum", (response) => response.end("<html>Log in</html>")],
  [
    "cut short at",
    (response, archive) =>
      response
        .writeHead(200, { "content-length": archive.length })
        .write(archive.subarray(0, 99), () => response.socket?.end()),
  ],
])("a download that fails with '%s' says what to do and keeps nothing", async (message, answer) => {
  const options = await mirror(answer);
  await expect(cachedArchive(options)).rejects.toMatchObject({
    name: "InputError",
    message: expect.stringMatching(`${message}.*--data`),
  });
  expect(readdirSync(options.cache)).toEqual([]);
});
