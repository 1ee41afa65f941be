import { cpus } from "node:os";

export const processorName = (): string => cpus()[0]?.model.trim() ?? process.arch;
