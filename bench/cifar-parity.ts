import type { Backend } from "../src/cifar/backends/backend.js";
import { openBackend } from "../src/cifar/backends/choose.js";
import { AGREEMENT, disagreement } from "../src/cifar/backends/compare.js";
import { BATCH_SIZE } from "../src/cifar/batches.js";
import { MODEL_NAMES, MODELS } from "../src/cifar/models.js";
import { SETTINGS } from "../src/cifar/protocol.js";
import { InputError } from "../src/math/input-error.js";
import {
  ourAnswers,
  PARITY_TOLERANCE,
  PYTORCH_SUMMARIES,
  pytorchAnswers,
  summarize,
  worstError,
} from "../test/cifar/parity.js";
import { differenceFromHost } from "../test/equations/follows-host.js";
import type { Peer } from "./cifar-measure.js";

/** Lines that say how near this device's gradients and updates are to the references. Throws if they are not. */
export async function requireParity(backend: Backend, peer?: Peer): Promise<string[]> {
  const lines: string[] = [];
  const wasm = await openBackend("wasm");
  for (const model of MODEL_NAMES) {
    const ours = ourAnswers(backend, model);
    const error = peer
      ? worstError(model, ours, pytorchAnswers(peer.python, peer.script, model))
      : Math.max(...summarize(ours).map((figure, i) => Math.abs(figure / PYTORCH_SUMMARIES[model][i] - 1)));
    const apart = disagreement(backend, wasm, MODELS[model], BATCH_SIZE);
    const line =
      `Model ${model.toUpperCase()} is ${error.toExponential(1)} from PyTorch${peer ? "" : "'s recorded figures"} (${PARITY_TOLERANCE} allowed), ` +
      `and on a full batch ${apart.toExponential(1)} from the wasm back end (${AGREEMENT} allowed).`;
    if (!(error < PARITY_TOLERANCE && apart < AGREEMENT)) throw new InputError(`Parity fails. ${line}`);
    lines.push(line);
  }
  for (const name of Object.keys(SETTINGS)) {
    const difference = await differenceFromHost(await backend.dawn?.(), name);
    if (difference) throw new InputError(`Parity fails for the compiled form of ${name}. ${difference}`);
  }
  return [...lines, "The eight compiled updates follow the host's, to float32 rounding."];
}
