const digits = new Intl.NumberFormat('en', { maximumSignificantDigits: 3 });

export const figure = (value) => (value === undefined ? '' : digits.format(value));
export const times = (ratio) => `${figure(ratio)}x`;
export const percent = (share) => `${Math.round(share * 100)}%`;
export const verdict = (isMet, target) => `${target}: ${isMet ? 'met' : '**missed**'}`;

/** Prints the head of a Markdown table, and gives the function that prints a row. */
export function table(title, headings) {
  const row = (...cells) => console.log(`| ${cells.join(' | ')} |`);
  console.log(`\n### ${title}\n`);
  row(...headings);
  row(...headings.map(() => '---'));
  return row;
}

/** What the chart shows: how many times the CRD's rate each comparison came to. */
export const ratios = new Map();

const rateOf = (result) => (result ? `${figure(result.rate)} ±${percent(result.spread / 2)}` : '');

/** A table of rates. Its rows take the summaries of `alternate`, and the ratio to the CRD that is aimed for. */
export function comparisons(title) {
  const row = table(title, ['Per second', 'Server', 'CRD', 'Floor', 'Ratio', 'Target', 'p99 ms', 'CPU ms']);
  return (label, { server, crd, floor }, target = undefined) => {
    const ratio = server.rate / crd.rate;
    ratios.set(label, ratio);
    const cpu = `${figure(server.cpu)} (${figure(server.serverCpu)}) / ${figure(crd.cpu)}`;
    const p99 = `${figure(server.p99)} / ${figure(crd.p99)}`;
    row(
      label,
      rateOf(server),
      rateOf(crd),
      rateOf(floor),
      times(ratio),
      target ? verdict(ratio >= target, times(target)) : '',
      p99,
      cpu,
    );
  };
}
