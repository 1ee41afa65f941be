import { once } from "node:events";
import { MessageChannel, type MessagePort, receiveMessageOnPort, Worker } from "node:worker_threads";
import { packagePath } from "../../../contract/package.js";
import { sum } from "../../../math/statistics.js";
import { DeviceFault, inputSizes, outputSizes, type Pass, type Program } from "../backend.js";
import { deviceError, TIMEOUT_MS } from "./dawn.js";
import { WORD } from "./shader.js";

export interface PassChannel {
  port: MessagePort;
  /** The thread sets it to 1 once it has replied. */
  replied: Int32Array;
}

/** The arrays are in shared memory. Programs are numbered in the order of their compiling. */
export type PassRequest = { pass: Pass; input: Float32Array; output: Float32Array } | { program: number };

export type PassReply = { waited: number } | { fault: string };

/**
 * Runs passes for a rule that updates on the host. WebGPU answers only through promises, and a rule's `f.gradient` is
 * synchronous, so the device is driven by another thread while this one blocks.
 */
export class PassThread {
  /** The seconds that the thread has spent waiting for the device. */
  waited = 0;
  private programs = 0;
  private readonly port: MessagePort;
  private readonly replied = new Int32Array(new SharedArrayBuffer(WORD));
  private readonly worker: Worker;
  private readonly ended: Promise<unknown>;

  constructor() {
    const { port1, port2 } = new MessageChannel();
    const workerData: PassChannel = { port: port2, replied: this.replied };
    const script = packagePath("dist", "webgpu-pass.worker.js");
    this.port = port1;
    this.worker = new Worker(script, { workerData, transferList: [port2], execArgv: [] });
    this.ended = once(this.worker, "exit").catch(() => {});
    this.worker.unref();
  }

  compile(pass: Pass): Program {
    const [input, output] = [inputSizes(pass), outputSizes(pass)].map(
      (sizes) => new Float32Array(new SharedArrayBuffer(sum(sizes) * WORD)),
    );
    this.ask({ pass, input, output });
    const program = this.programs++;
    const run = (): Float32Array => {
      this.ask({ program });
      return output;
    };
    return { input, run };
  }

  private ask(request: PassRequest): void {
    Atomics.store(this.replied, 0, 0);
    this.port.postMessage(request);
    Atomics.wait(this.replied, 0, 0, TIMEOUT_MS);
    const reply: PassReply | undefined = receiveMessageOnPort(this.port)?.message;
    if (!reply) throw deviceError("stopped answering");
    if ("fault" in reply) throw new DeviceFault(reply.fault);
    this.waited += reply.waited;
  }

  /** The thread gives up its device and ends when its port is closed. */
  async close(): Promise<void> {
    this.worker.ref();
    this.port.close();
    await this.ended;
  }
}
