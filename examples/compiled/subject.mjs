// Build adam.c first, then: ratecheck check examples/compiled/subject.mjs
export default { name: "c-adam", like: "adam", supports: ["schedule"], command: ["./adam"] };
