// A module of its own, since it loads all of mathjs.
export { derivative } from "mathjs";
