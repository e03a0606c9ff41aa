import type { Ratio } from './measure.js';
import { times } from './report.js';

const [WIDTH, LABELS, MARGIN, TOP, BOTTOM] = [760, 220, 70, 70, 28];
const [BAR, GAP] = [15, 12];
const COLORS = ['#4fa391', '#a9c8e8', '#e3c565'];
const [INK, TARGET_INK] = ['#222', '#c0392b'];

export interface Bar {
  /** Bars with one label form a group. */
  readonly label: string;
  /** Bars of one series have one color. */
  readonly series: string;
  readonly ratio: Ratio;
  readonly target: number;
}

const whisker = (from: number, to: number, y: number) =>
  `<path d="M${from} ${y - 3}v6m0 -3H${to}m0 -3v6" fill="none" stroke="${INK}"/>`;
const targetMark = (x: number, y: number, height: number) =>
  `<path d="M${x} ${y}v${height}" stroke="${TARGET_INK}" stroke-width="2"/>`;
const swatch = (x: number, y: number, width: number, series: number) =>
  `<rect x="${x}" y="${y}" width="${width}" height="${BAR - 1}" fill="${COLORS[series % COLORS.length]}"/>`;

function legend(series: readonly string[]): string[] {
  const after = 12 + series.length * 90;
  return [
    ...series.map((name, index) => `${swatch(12 + index * 90, 38, 14, index)}${text(31 + index * 90, 50, name)}`),
    whisker(after, after + 24, 45) + text(after + 30, 50, 'lowest to highest round'),
    targetMark(after + 200, 37, 16) + text(after + 207, 50, 'target'),
  ];
}

const text = (x: number, y: number, words: string, attributes = '') =>
  `<text x="${x}" y="${y}"${attributes && ` ${attributes}`}>${words}</text>`;

/** The ratios and the spread of their rounds, as SVG. It has its own background, so that it reads on a dark page too. */
export function chart(bars: readonly Bar[]): string {
  const labels = [...new Set(bars.map(({ label }) => label))];
  const series = [...new Set(bars.map((bar) => bar.series))];
  const longest = Math.max(1, ...bars.flatMap(({ ratio, target }) => [ratio.highest, target]));
  const xOf = (ratio: number) => LABELS + Math.round((ratio * (WIDTH - LABELS - MARGIN)) / longest);
  const groupHeight = series.length * BAR;
  const topOf = (label: string) => TOP + labels.indexOf(label) * (groupHeight + GAP);
  const height = TOP + labels.length * (groupHeight + GAP) + BOTTOM;

  const drawn = bars.flatMap(({ label, series: name, ratio, target }) => {
    const y = topOf(label) + series.indexOf(name) * BAR;
    return [
      swatch(LABELS, y, xOf(ratio.median) - LABELS, series.indexOf(name)),
      targetMark(xOf(target), y - 1, BAR + 1),
      whisker(xOf(ratio.lowest), xOf(ratio.highest), y + 7),
      text(xOf(Math.max(ratio.highest, target)) + 6, y + 12, times(ratio.median), 'font-size="12"'),
    ];
  });
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${height}" font-family="sans-serif" font-size="13" fill="${INK}">`,
    `<rect width="${WIDTH}" height="${height}" fill="#fff"/>`,
    text(12, 24, "Speed through the aggregator, as a multiple of a CRD's", 'font-weight="bold" font-size="15"'),
    ...legend(series),
    ...labels.map((label) => text(LABELS - 10, topOf(label) + groupHeight / 2 + 4, label, 'text-anchor="end"')),
    ...drawn,
    `<path d="M${xOf(1)} ${TOP - 6}V${height - BOTTOM}" stroke="${INK}" stroke-dasharray="3"/>`,
    text(xOf(1), height - 12, 'CRD', 'text-anchor="middle"'),
    '</svg>\n',
  ].join('\n');
}
