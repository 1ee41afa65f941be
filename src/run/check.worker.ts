import { checkService } from "./check.js";
import { serve } from "./executor/serve.js";

serve(checkService);
