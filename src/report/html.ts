import type { Artwork } from "./artwork.js";
import { ALARM, INK, MUTED, PALETTE, RULE } from "./colors.js";
import { type Block, type Figure, figuresOf, type Heading, isAlarming, type Table, type Text } from "./document.js";
import { splitAtDecimalPowers } from "./notation.js";
import { PAGE_OPENING } from "./own-files.js";
import { withoutMarkup } from "./wording.js";

const STYLE = `
body { font: 15px/1.45 "DejaVu Sans Condensed", system-ui, sans-serif; color: ${INK}; background: #fff;
  max-width: 58rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: break-word }
h2 { margin: 2.4em 0 0.5em } h3 { margin: 2em 0 0.4em } p { margin: 0.5em 0 } a { color: ${PALETTE[0]} }
.answer { font-size: 1.25em; font-weight: bold } .note { color: ${MUTED}; font-size: 0.9em } .alarm { color: ${ALARM} }
.code { font: 0.87em/1.5 ui-monospace, "DejaVu Sans Mono", monospace; overflow-wrap: anywhere; white-space: pre-wrap }
.formula { margin: 0.8em 0; text-align: center; font-size: 1.1em } .formula, .table { overflow: auto hidden }
.line { margin: 0.2em 0; text-align: left }
.columns { display: grid; grid-template-columns: repeat(auto-fill, minmax(19rem, 1fr)); gap: 1em 1.5rem }
.columns .columns { grid-column: 1 / -1 } .columns h3 { margin-top: 0.6em } .formula svg { max-width: 100% }
table { border-collapse: collapse; width: 100%; min-width: 40rem; margin: 1em 0; font-size: 0.9em;
  border-bottom: 2px solid; font-variant-numeric: tabular-nums }
caption, figcaption { text-align: left; font-size: 0.85rem; padding: 0.3em 0 } thead { border-top: 2px solid; border-bottom: 1px solid }
th, td { text-align: left; vertical-align: top; padding: 0.25em 0.8em 0.25em 0 } tr + tr { border-top: 1px solid ${RULE} }
.right { text-align: right } figure { margin: 0.6em 0; break-inside: avoid } img { max-width: 100%; height: auto }
sup { line-height: 0 } nav ol { columns: 19rem }`;
/** A figure is shown with this many CSS pixels to a point. */
const ZOOM = 1.82;

const escaped = (text: string): string => withoutMarkup(text.replace(/[^\P{Cc}\n]/gu, " "));

function prose(text: string): string {
  return splitAtDecimalPowers(escaped(text))
    .map((piece, i) => (i % 2 === 1 ? `<sup>${piece}</sup>` : piece))
    .join("");
}

const linked = ({ number }: Heading, text: string): string => `<a href="#section-${number}">${escaped(text)}</a>`;

function textHtml({ text, style, lead, alarm }: Text): string {
  if (style === "title") return `<h1>${escaped(text)}</h1>`;
  const opening = lead ? `<b${alarm ? ' class="alarm"' : ""}>${escaped(lead)}</b> ` : "";
  const classes = [style, alarm && !lead && "alarm"].filter(Boolean).join(" ");
  return `<p${classes && ` class="${classes}"`}>${opening}${prose(text)}</p>`;
}

function tableHtml(table: Table): string {
  const { caption, columns, rows } = table;
  const aligned = (j: number): string => (columns[j].right ? ' class="right"' : "");
  const head = columns.map(
    ({ title, width }, j) => `<th${aligned(j)} style="width: ${(100 * width).toFixed(1)}%">${escaped(title)}</th>`,
  );
  const body = rows.map((row) => {
    const { cells, link } = row;
    const content = (cell: string, j: number): string => {
      if (isAlarming(table, row, j)) return `<b class="alarm">${escaped(cell)}</b>`;
      return link && columns[j].title === "§" ? linked(link, cell) : prose(cell);
    };
    return `<tr>${cells.map((cell, j) => `<td${aligned(j)}>${content(cell, j)}</td>`).join("")}</tr>`;
  });
  return `<div class="table"><table><caption>${escaped(caption)}</caption>
<thead><tr>${head.join("")}</tr></thead><tbody>\n${body.join("\n")}\n</tbody></table></div>`;
}

function figureHtml(figure: Figure, artwork: Artwork): string {
  const described = figure.plots.map(({ title, x, y }) => `${title}: ${y.label} against ${x.label}.`).join(" ");
  const width = Math.round(ZOOM * (artwork.picture(figure).width + 12));
  const source = `data:image/png;base64,${artwork.png(figure).toString("base64")}`;
  return `<figure data-file="${figure.name}.png"><img alt="${escaped(described)}" width="${width}" src="${source}">
<figcaption><b>${prose(figure.lead ?? "")}</b> ${prose(figure.caption)}</figcaption></figure>`;
}

/** A web page has no foot at which a column could end, so an entry with figures takes a row, with its text on the left. */
function entryHtml(entry: readonly Block[], artwork: Artwork): string {
  const figures = figuresOf(entry).map((figure) => figureHtml(figure, artwork));
  const others = entry.filter(({ kind }) => kind !== "figure").map((block) => blockHtml(block, artwork));
  const cells = [...(others.length > 0 ? [`<div>${others.join("\n")}</div>`] : []), ...figures];
  return cells.length > 1 ? `<div class="columns">${cells.join("\n")}</div>` : cells.join("");
}

function blockHtml(block: Block, artwork: Artwork): string {
  switch (block.kind) {
    case "heading":
      return `<h${block.level + 1} id="section-${block.number}">${block.number}&ensp;${prose(block.text)}</h${block.level + 1}>`;
    case "text":
      return textHtml(block);
    case "formula": {
      const content = artwork.formula(block.tex)?.svg ?? escaped(block.text);
      return `<div class="formula${block.isLine ? " line" : ""}" role="math" aria-label="${escaped(block.text)}">${content}</div>`;
    }
    case "table":
      return tableHtml(block);
    case "figure":
      return figureHtml(block, artwork);
    case "columns":
      return `<div class="columns">${block.entries.map((entry) => entryHtml(entry, artwork)).join("\n")}</div>`;
    case "contents":
      return `<nav><ol>${block.headings.map((heading) => `<li>${linked(heading, heading.text)}</li>`).join("")}</ol></nav>`;
  }
}

/** The whole report is one page. The page has no script, and its policy forbids both scripts and the network. */
export function toHtml(title: string, blocks: readonly Block[], artwork: Artwork): string {
  return `${PAGE_OPENING}<title>${escaped(title)}</title><style>${STYLE}</style></head><body>
${blocks.map((block) => blockHtml(block, artwork)).join("\n")}
</body></html>
`;
}
