export type { Certificate } from "./certificate.js";
export { verifyCertificate } from "./replay.js";
export type { Witness } from "./witness.js";
export { type WorstCase, type WorstCaseOptions, worstCase } from "./worst-case.js";
