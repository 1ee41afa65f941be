import { describeForm, formOf } from "../compare/sums/forms.js";
import { ownScenes } from "../compare/sums/scenes.js";
import { SPLITTING_METHODS } from "../optimizers/methods/splitting.js";
import { builtIn } from "../subjects/resolve.js";
import type { ResolvedSubject } from "../subjects/resolved.js";
import type { Identity } from "./identify.js";

/** The first splitting method that the code follows, in any of its forms, on each class for which it is written. */
export function identifySplitting(subject: ResolvedSubject): Partial<Identity> | undefined {
  for (const { subject: method } of SPLITTING_METHODS) {
    const like = method.name;
    const declared = { ...subject, reference: builtIn(like), algorithm: like, sumClaims: [] };
    const scenes = ownScenes(declared);
    const forms = scenes.map((scene) => formOf(declared, scene));
    if (!forms.every(({ isFollowed }) => isFollowed)) continue;
    const [{ step }] = forms;
    const described = describeForm(forms[0]);
    const classes = scenes.map((scene) => scene.class).join("; ");
    return {
      like,
      ...(typeof step === "number" && { hyper: { learningRate: step }, hardCoded: ["learningRate"] }),
      details: [`It is ${like}${described && `, with ${described}`}.`, `It was compared on: ${classes}.`],
    };
  }
  return undefined;
}
