import { serve } from "../run/executor/serve.js";
import { trainingService } from "./service.js";

serve(trainingService);
