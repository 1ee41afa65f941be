import { SHAPES, type Subject, shapeOf } from "../../contract/subject.js";
import { InputError, suggest } from "../../math/input-error.js";
import { resolveSubject } from "../resolve.js";
import type { ResolvedSubject } from "../resolved.js";
import { nameOf, validateSubject } from "../schema.js";
import { commandLaunch, type LaunchOptions, pythonLaunch, waitingClient } from "./launch.js";
import { type Launch, Program } from "./program.js";
import { Remote } from "./remote.js";
import { type RemoteShape, remoteProblem, remoteShapes } from "./shapes.js";

const REMOTE_SHAPES = SHAPES.filter((shape) => shape !== "command");

/** A subject as a program describes it. */
type Description = Record<string, unknown>;

/** A subject whose program may still be starting. */
export interface Pending {
  name: string;
  resolve(): ResolvedSubject;
}

/** A declared subject, and those that it is like. */
export function chainOf(declared: unknown): Subject[] {
  const chain = new Set<Subject>();
  for (let link = declared; link && typeof link === "object" && !chain.has(link as Subject); ) {
    chain.add(link as Subject);
    link = (link as Subject).like;
  }
  return [...chain];
}

function isSound(declared: unknown): boolean {
  try {
    return Boolean(resolveSubject(declared));
  } catch {
    return false;
  }
}

/** The programs of one target. Subjects with the same command share one. */
export class Programs {
  private readonly cwd: string;
  private readonly options: LaunchOptions;
  private readonly running = new Map<string, Program>();
  private readonly remotes = new Map<unknown, Remote>();
  private readonly connected = new Map<Subject, Subject>();

  constructor(cwd: string, options: LaunchOptions) {
    this.cwd = cwd;
    this.options = options;
  }

  /** The subjects of a `.py` file. */
  python(file: string): Pending[] {
    const program = this.start(waitingClient(this.options) ?? pythonLaunch(file, process.cwd(), this.options));
    return program.ready().map((description, position) => ({
      name: nameOf(description),
      resolve: () => this.marked(this.adopt(program, description, position)),
    }));
  }

  /** Starts the programs that a declared subject needs, unless there is a mistake in the declaration. */
  prepare(declared: unknown): Pending {
    const name = nameOf(declared);
    const commands = chainOf(declared).filter(({ command }) => command);
    if (commands.length === 0 || !isSound(declared)) return { name, resolve: () => resolveSubject(declared) };
    for (const subject of commands) this.programOf(subject);
    return { name, resolve: () => this.marked(this.connect(declared as Subject)) };
  }

  /** Why a subject, or one that it is like, has brought its program down, if it has. */
  failureOf(subject: Subject): string | undefined {
    const remotes = chainOf(subject).map((link) => this.remoteOf(link));
    return remotes.find((remote) => remote?.failure)?.failure?.message;
  }

  close(): void {
    for (const program of this.running.values()) program.close();
  }

  private start(launch: Launch): Program {
    const key = JSON.stringify(launch);
    const program = this.running.get(key) ?? new Program(launch);
    this.running.set(key, program);
    return program;
  }

  private programOf({ command = [], startupTimeout }: Subject): Program {
    return this.start(commandLaunch(command, this.cwd, this.options, startupTimeout));
  }

  /** The subject, with each `command` in its chain turned into the shape that its program has. */
  private connect(subject: Subject): Subject {
    const known = this.connected.get(subject);
    if (known || !chainOf(subject).some(({ command }) => command)) return known ?? subject;
    const { command, startupTimeout: _, ...own } = subject;
    if (typeof own.like === "object") own.like = this.connect(own.like);
    let connected: Subject = own;
    if (command) {
      const program = this.programOf(subject);
      let offered: Description[];
      try {
        offered = program.ready();
      } catch (error) {
        throw new InputError(`${own.name}: ${(error as Error).message}`);
      }
      const names = offered.map(nameOf);
      const position = offered.length === 1 ? 0 : names.indexOf(own.name);
      if (position < 0) {
        throw new InputError(`${own.name}: its program has no subject of that name. ${suggest(own.name, names)}`);
      }
      connected = this.adopt(program, offered[position], position, own);
    }
    this.connected.set(subject, connected);
    return connected;
  }

  /** What the subject file says, in `own`, overrides what the program says of itself. */
  private adopt(program: Program, description: Description, position?: number, own?: Subject): Subject {
    const { shape, id = position, error, ...fields } = description;
    const name = nameOf(own ?? description);
    if (error !== undefined) throw new InputError(`${name}: ${error}`);
    if (fields.like && typeof fields.like === "object") fields.like = this.adopt(program, fields.like as Description);
    if (shape !== "equations" && !REMOTE_SHAPES.includes(shape as RemoteShape)) {
      throw new InputError(`${name}: its program gave no known shape. ${suggest(String(shape), REMOTE_SHAPES)}`);
    }
    const remote = new Remote(program, name, id);
    const { problems } = fields;
    if (Array.isArray(problems)) fields.problems = problems.map((problem, k) => remoteProblem(remote, problem, k));
    // Equations are text, and run here.
    if (shape === "equations") return validateSubject({ ...fields, ...own });
    const code = remoteShapes(remote)[shape as RemoteShape];
    this.remotes.set(code, remote);
    return validateSubject({ ...fields, ...own, [shape as RemoteShape]: code });
  }

  private marked(subject: Subject): ResolvedSubject {
    const resolved = resolveSubject(subject);
    for (let link: ResolvedSubject | undefined = resolved; link; link = link.reference) {
      const program = this.remoteOf(link)?.program;
      if (program) link.remote = true;
      if (program && !program.can("refuse")) link.cannotRefuse = true;
    }
    return resolved;
  }

  private remoteOf(subject: Subject): Remote | undefined {
    return this.remotes.get(subject[shapeOf(subject)]);
  }
}
