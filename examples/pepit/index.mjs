// PEPit's examples, by its names for them. Each is a function from constants to the two arguments of `worstCase`:
//
//   const [subject, options] = examples["fixed_point_problems/halpern_iteration"]({ n: 6 });
//   const { status, upper } = await worstCase(subject, options);

import * as bregman from "./bregman.mjs";
import * as coordinates from "./coordinates.mjs";
import * as gradient from "./gradient.mjs";
import * as inexact from "./inexact.mjs";
import * as momentum from "./momentum.mjs";
import * as online from "./online.mjs";
import * as operators from "./operators.mjs";
import * as splitting from "./splitting.mjs";
import * as stochastic from "./stochastic.mjs";

export const topics = { gradient, momentum, splitting, operators, inexact, bregman, stochastic, coordinates, online };

export const examples = Object.assign({}, ...Object.values(topics).map((topic) => topic.examples));
