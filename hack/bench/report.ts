import { percentile, ratioOf, type Ratio, type Summary } from './measure.js';

const digits = new Intl.NumberFormat('en', { maximumSignificantDigits: 3 });

export const figure = (value: number | undefined) => (value === undefined ? '' : digits.format(value));
export const times = (ratio: number) => `${figure(ratio)}x`;
export const percent = (share: number) => `${Math.round(share * 100)}%`;
export const verdict = (isMet: boolean, target: string) => `${target}: ${isMet ? 'met' : '**missed**'}`;

/** Prints the head of a Markdown table, and gives the function that prints a row. */
export function table(title: string, headings: readonly string[]) {
  const row = (...cells: readonly (string | number)[]) => console.log(`| ${cells.join(' | ')} |`);
  console.log(`\n### ${title}\n`);
  row(...headings);
  row(...headings.map(() => '---'));
  return row;
}

/** The median of some rounds, and half of their range. */
export function medianOf(values: readonly number[]): string {
  const median = percentile(values, 0.5);
  return `${figure(median)} ±${percent((Math.max(...values) - Math.min(...values)) / median / 2)}`;
}

export const rateOf = (result: Summary | undefined) => (result ? medianOf(result.rates) : '');

export const ratioCell = ({ median, lowest, highest }: Ratio): string =>
  `${times(median)} (${figure(lowest)} to ${figure(highest)})`;

/** A table of rates. Its rows take the summaries of `alternate`, and the ratio to the CRD that is aimed for. */
export function comparisons(title: string) {
  const row = table(title, ['Per second', 'Server', 'CRD', 'Floor', 'Ratio', 'Target', 'p99 ms', 'CPU ms']);
  return (
    label: string,
    { server, crd, floor }: { server: Summary; crd: Summary; floor?: Summary },
    target?: number,
  ) => {
    const ratio = ratioOf(server.rates, crd.rates);
    const cpu = `${figure(server.cpu)} (${figure(server.serverCpu)}) / ${figure(crd.cpu)}`;
    const p99 = `${figure(server.p99)} / ${figure(crd.p99)}`;
    row(
      label,
      rateOf(server),
      rateOf(crd),
      rateOf(floor),
      ratioCell(ratio),
      target ? verdict(ratio.median >= target, times(target)) : '',
      p99,
      cpu,
    );
  };
}

/** A figure, and whether it is within its target. */
export const atMost = (value: number, target: number): string =>
  `${figure(value)} (${verdict(value <= target, target.toLocaleString('en'))})`;

export const shareOf = (value: number, whole: number, target: number): string =>
  `${percent(value / whole)} (${verdict(value / whole >= target, percent(target))})`;
