import type { Bar } from './chart.js';
import { floorName } from './contenders.js';
import { ratioOf, resultOf, type Summary } from './measure.js';
import { comparisons } from './report.js';
import type { Testbed } from './testbed.js';

/** A table with a row for the server on each Node. Each call also gives those rows as bars for the chart. */
export function headlineTable({ nodes }: Testbed, title: string) {
  const compare = comparisons(title);
  return (label: string, results: Readonly<Record<string, Summary>>, target: number): Bar[] =>
    nodes.map((node) => {
      const [server, crd] = [resultOf(results, node.name), resultOf(results, 'crd')];
      compare(`${label}, ${node.name}`, { server, crd, floor: results[floorName(node)] }, target);
      return { label, series: node.name, ratio: ratioOf(server.rates, crd.rates), target };
    });
}
