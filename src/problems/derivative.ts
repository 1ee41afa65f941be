// This is a module of its own because it loads all of mathjs.
export { derivative } from "mathjs";
