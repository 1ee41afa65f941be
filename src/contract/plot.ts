/** A picture as data. Checks compute these; reports draw them and compute nothing. */
export interface Plot {
  title: string;
  /** One sentence on what to see, where the finding's statement and verdict do not say it. */
  caption?: string;
  x: Axis;
  y: Axis;
  series: Series[];
  /** Values on a grid, drawn as contours behind the series. */
  field?: Field;
}

export interface Axis {
  label: string;
  scale: "linear" | "log";
}

export interface Series {
  label: string;
  /** The role decides the style: a `path` joins marked points in order, and `points` are left unjoined. */
  role: "measured" | "bound" | "worst-case" | "fit" | "reference" | "path" | "points";
  x: number[];
  y: number[];
}

export interface Field {
  x: [number, number];
  y: [number, number];
  /** Rows from low y to high y, on an even grid that includes both ends of each range. */
  values: number[][];
  levels: number[];
}
