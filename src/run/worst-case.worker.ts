import { serve } from "./executor/serve.js";
import { worstCaseService } from "./worst-case.js";

serve(worstCaseService);
