import { acquireProgram, ProgramUnavailable } from '../../../src/testing/programs/acquire.js';
import { programs } from '../../../src/testing/programs/catalog.js';

export const CONTROL_PLANE_PROGRAMS = [programs.etcd, programs.kubeApiserver, programs.kubectl];

export const progress = (line) => console.error(`    ${line}`);

// One try for each program in a run: a failed install is slow.
const attempts = new Map();

/**
 * Gives the programs' paths. If one cannot be had, the test or suite of `context` is skipped, or in CI fails.
 * `npm run test:fast` skips every test that needs one.
 */
export async function acquireOrSkip(context, wanted) {
  if (process.env.TEST_FAST) context.skip();
  const paths = [];
  try {
    for (const program of wanted) {
      if (!attempts.has(program)) attempts.set(program, acquireProgram(program, { progress }));
      paths.push(await attempts.get(program));
    }
  } catch (error) {
    if (process.env.CI || !(error instanceof ProgramUnavailable)) throw error;
    progress(`Skipped: ${error.message.replaceAll('\n', '\n    ')}`);
    context.skip();
  }
  return paths;
}

/** Call it in a `describe` that needs these programs. The result gets their paths, by name, before its tests run. */
export function usePrograms(...wanted) {
  const paths = {};
  before('find the programs', async function () {
    // Each step of an install has its own limit.
    this.timeout(0);
    const found = await acquireOrSkip(this, wanted);
    wanted.forEach(({ name }, index) => (paths[name] = found[index]));
  });
  return paths;
}
