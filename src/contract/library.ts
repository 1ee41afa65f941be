import * as z from "zod";

export const FRAMEWORKS = ["pytorch", "keras", "optax"] as const;
export type Framework = (typeof FRAMEWORKS)[number];

const value = z.union([z.number(), z.boolean(), z.string()]);

const settingSchema = z.object({
  /** The setting's key in `hyper`, such as "beta2". */
  key: z.string(),
  /** The name of its argument in the code, such as "betas". */
  argument: z.string(),
  /** Its place in that argument, if that is a tuple. */
  position: z.int().nullish(),
  /** Its default. Null stands for Python's None. */
  usual: value.nullable(),
  /** The values to try in its place. */
  others: z.array(value),
  /** The setting is a float, even when its value is whole. */
  real: z.boolean().optional(),
  /** The setting has no default, so `usual` is a value of ours, and is always passed. */
  required: z.boolean().optional(),
  /** The class's source stores the setting, and never mentions it again. */
  unread: z.boolean().optional(),
  /** The source reads the setting from the optimizer or its defaults, so a group's own value may go unused. */
  bypassed: z.boolean().optional(),
});

/** One number, flag or word that some code takes. */
export type Setting = z.infer<typeof settingSchema>;

export const librarySchema = z.object({
  /** The lines that import the class. */
  imports: z.array(z.string()),
  /** Ways to construct and step it, in Python, of which the first that works is used. */
  drivers: z.array(z.object({ make: z.string(), step: z.string(), setup: z.string() })),
  settings: z.array(settingSchema),
  /** Required arguments for which there is no value. */
  unknown: z.array(z.string()),
  /** By default the class keeps some of its state in half precision. */
  halfState: z.boolean().optional(),
  /** The source of its `step` takes a closure and calls it. */
  callsClosure: z.boolean().optional(),
  /** The subject stands for a submodule, which raised this error when it was imported. */
  importError: z.string().optional(),
});

/** What discovery has read from a class of a Python library. Such a subject leaves absent keys to the class's defaults. */
export type Library = z.infer<typeof librarySchema>;

/** Keys of `hyper` that tell such a subject which driver to use, and in which type to hold its tensors. */
export const DRIVER_KEY = "$driver";
export const PRECISION_KEY = "$precision";
/** The key that has a PyTorch optimizer stepped with a closure that calls `backward`. */
export const BACKWARD_KEY = "$backward";
/** The key that gives a scheduler's optimizer a further group, with this rate, ahead of the one that is watched. */
export const OTHER_RATE_KEY = "$otherRate";

/** A target that starts with this is a Python module, class or file, in which subjects are to be discovered. */
export const DISCOVER = "python:";

/** A setting's name in the code's own terms, such as "weight_decay" or "betas[1]". */
export function nameOfSetting({ argument, position }: Setting): string {
  return typeof position === "number" ? `${argument}[${position}]` : argument;
}
