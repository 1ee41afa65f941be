export * from "../../algorithms/adam.js";
