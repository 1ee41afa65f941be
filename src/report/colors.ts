export const INK = "#1a1a1a";
export const MUTED = "#5c5c5c";
export const RULE = "#e4e4e4";
export const CONTOUR = "#b4b4b4";
export const BAND = "#c2c2c2";
export const ALARM = "#b33f00";

/** These colours are Okabe and Ito's, which colour-blind readers can tell apart. Dashes and markers do the same in grey. */
export const PALETTE = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"];
