import { setFlagsFromString } from "node:v8";
import { checkService } from "./check.js";
import { serve } from "./executor/serve.js";

// A worker runs many short jobs of many kinds, so V8 spends more time on compiling inlined code than that code saves.
setFlagsFromString("--no-turbo-inlining");

serve(checkService);
