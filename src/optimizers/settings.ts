export * from "../algorithms/shared/definition.js";
