import { join } from 'node:path';
import { META_PREFIX } from '../../machinery/scheme/schema.js';
import type { TypeSet } from '../model.js';
import { refusingProblems } from '../problems.js';
import { reportContradictions } from './check-rules.js';
import { Sources } from './sources.js';
import { TypeReader } from './type-reader.js';

/** Reads the library's own types, such as ObjectMeta and Status. They have no kinds and no versions. */
export function readMeta(folder: string): TypeSet {
  return refusingProblems((report) => {
    const file = join(folder, 'types.ts');
    const reader = new TypeReader(new Sources(folder, [file], report), file, report);
    reader.readAllButKindBases();
    reportContradictions(reader, report);
    return { name: 'meta', file, definitionPrefix: META_PREFIX, hasDeprecated: false, types: reader.types };
  });
}
