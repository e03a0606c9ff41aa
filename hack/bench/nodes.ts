import { acquireProgram } from '../../src/testing/programs/acquire.js';
import { programs } from '../../src/testing/programs/catalog.js';
import { progress } from '../script.js';

/** The oldest that the project supports. */
const OLDEST = '20';
const FLAGS = [
  '--max-old-space-size=512',
  '--max-semi-space-size=16',
  ...(process.env.BENCH_NODE_FLAGS?.split(' ') ?? []),
];

export interface NodeRelease {
  readonly major: string;
  readonly name: string;
  readonly path: string;
  /** What a server is run with: the chart's heap, and any flags for profiling. */
  readonly command: readonly string[];
}

async function acquire(major: string): Promise<NodeRelease> {
  if (!/^\d+$/.test(major)) throw new Error(`BENCH_NODES takes major versions, as in 24,${OLDEST}`);
  const program = { ...programs.imageNode, versions: { from: major, through: major }, condaPackage: `nodejs=${major}` };
  const path = await acquireProgram(program, { progress });
  return { major, name: `Node ${major}`, path, command: [path, ...FLAGS] };
}

/** The image's Node and the oldest, or those in `BENCH_NODES`. The headline parts use all, and the others the first. */
export async function acquireNodes(): Promise<readonly [NodeRelease, ...NodeRelease[]]> {
  const majors = process.env.BENCH_NODES || `${programs.imageNode.versions.from},${OLDEST}`;
  const [first = '', ...others] = new Set(majors.split(','));
  return [await acquire(first), ...(await Promise.all(others.map(acquire)))];
}
