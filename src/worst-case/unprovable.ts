/** No proof of the kind that is tried covers the claim. The message is a clause that says why. */
export class Unprovable extends Error {}
