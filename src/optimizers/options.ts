export * from "../algorithms/shared/options.js";
