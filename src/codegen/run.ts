import { relative } from 'node:path';
import { differences, write, type Output } from './output.js';
import { describeProblem, GenerationFailed } from './problems.js';

export interface RunOptions {
  /** `verify` changes nothing, and fails if `update` would, or if the types have a breaking change. */
  readonly mode: 'update' | 'verify';
  readonly targets: readonly (() => Output)[];
  readonly print: (line: string) => void;
}

const BREAKING =
  'Such a change breaks stored objects or clients, so "generate --check" fails. If there are none yet, or they are ready, run "generate --accept-breaking".';

const PAST_TENSE = { missing: 'created', stale: 'updated', orphaned: 'removed' };

/** Runs every target, even after one has failed, and tells whether all is well. */
export function runGenerator({ mode, targets, print }: RunOptions): boolean {
  let succeeded = true;
  for (const generate of targets) {
    try {
      const output = generate();
      for (const { kind, path } of mode === 'update' ? write(output) : differences(output)) {
        const file = relative('.', path);
        if (kind === 'foreign') print(`not generated, so move it out of the generated folder: ${file}`);
        else print(`${mode === 'update' ? PAST_TENSE[kind] : kind}: ${file}`);
        succeeded &&= mode === 'update' && kind !== 'foreign';
      }
      const { breaks = [] } = output;
      if (breaks.length > 0) print([...breaks.map(describeProblem), BREAKING].join('\n'));
      succeeded &&= mode === 'update' || breaks.length === 0;
    } catch (error) {
      if (!(error instanceof GenerationFailed)) throw error;
      print(error.message);
      succeeded = false;
    }
  }
  return succeeded;
}
