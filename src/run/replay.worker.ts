import { serve } from "./executor/serve.js";
import { replayService } from "./replay.js";

serve(replayService);
