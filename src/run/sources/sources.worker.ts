import { serve } from "../executor/serve.js";
import { sourcesService } from "./service.js";

serve(sourcesService);
