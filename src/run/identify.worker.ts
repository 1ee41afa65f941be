import { serve } from "./executor/serve.js";
import { identifyService } from "./identify.js";

serve(identifyService);
