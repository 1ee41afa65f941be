import type { NamedPoints } from "../../contract/subject.js";
import { InputError } from "../../math/input-error.js";
import type { Vector } from "../../math/vector.js";
import { type Call, type Program, ProgramFailure } from "./program.js";

/**
 * Nothing tells us when a check has finished with an instance. So instances live in numbered slots, and a new one
 * replaces the one unused for longest. No check holds more than a few at once.
 */
const SLOTS = 32;

interface Instance {
  slot: number;
  life: number;
}

/** For each program, its instances, the least recently used first. */
const instances = new WeakMap<Program, Set<Instance>>();

/** The ways to make a call on one instance: see `Program`. */
export interface Caller {
  call<T>(call: Call<T>): T;
  onward<T>(call: Call<T>): Generator<Vector | NamedPoints, T>;
}

/** One subject of a program. Once it has brought the program down, it is not run again. */
export class Remote {
  readonly program: Program;
  failure?: InputError;
  private readonly name: string;
  private readonly id: unknown;

  constructor(program: Program, name: string, id: unknown) {
    this.program = program;
    this.name = name;
    this.id = id;
  }

  call<T>(call: Call<T>): T {
    if (this.failure) throw this.failure;
    try {
      call.request.subject = this.id;
      return this.program.call(call);
    } catch (error) {
      throw this.blame(error);
    }
  }

  private *onward<T>(call: Call<T>): Generator<Vector | NamedPoints, T> {
    if (this.failure) throw this.failure;
    try {
      call.request.subject = this.id;
      return yield* this.program.onward(call);
    } catch (error) {
      throw this.blame(error);
    }
  }

  private blame(error: unknown): unknown {
    if (error instanceof ProgramFailure) this.failure ??= new InputError(`${this.name}: ${error.message}`);
    return this.failure ?? error;
  }

  /** Takes a slot, and gives the way to make calls on the instance in it. */
  instance(): Caller {
    const { program } = this;
    const live = instances.get(program) ?? new Set();
    instances.set(program, live);
    const [oldest] = live;
    const replaces = live.size === SLOTS && live.delete(oldest);
    const instance = { slot: replaces ? oldest.slot : live.size, life: program.life };
    live.add(instance);
    const addressed = <T>(call: Call<T>): Call<T> => {
      if (!this.failure && instance.life !== program.life) {
        throw new InputError(`${this.name} lost its state when another subject ended ${program.launch.title}.`);
      }
      if (!live.delete(instance)) throw new InputError(`${this.name} cannot have more than ${SLOTS} live instances.`);
      live.add(instance);
      call.request.instance = instance.slot;
      return call;
    };
    return { call: (call) => this.call(addressed(call)), onward: (call) => this.onward(addressed(call)) };
  }
}
