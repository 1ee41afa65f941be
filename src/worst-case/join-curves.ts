import type { Finding } from "../contract/finding.js";
import type { Plot } from "../contract/plot.js";

/** The kind of check under which worst cases are reported. */
export const WORST_CASE_CHECK = "worst-case";

/** Joins the points that a curve's findings hold into one plot, on its last finding. Other findings are left alone. */
export function joinCurves(findings: readonly Finding[]): Finding[] {
  const curves = new Map<string, { plot: Plot; holder: Finding }>();
  const joined = findings.map((finding) => {
    const piece = finding.check === WORST_CASE_CHECK ? finding.plots?.[0] : undefined;
    if (!piece) return finding;
    const key = `${finding.subject}\n${piece.title}`;
    const earlier = curves.get(key)?.plot.series ?? [];
    const series = piece.series.map((line, i) => ({
      ...line,
      x: [...(earlier[i]?.x ?? []), ...line.x],
      y: [...(earlier[i]?.y ?? []), ...line.y],
    }));
    const { plots: _, ...holder } = finding;
    curves.set(key, { plot: { ...piece, series }, holder });
    return holder;
  });
  for (const { plot, holder } of curves.values()) {
    holder.plots = [{ ...plot, series: plot.series.filter(({ x }) => x.length > 0) }];
  }
  return joined;
}
