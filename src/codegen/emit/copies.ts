import { reachableFrom, type Field, type ObjectType, type TypeSet } from '../model.js';
import { addRebuildFunction, carriedOver, metadataCarriedOver, type Assignment } from './rebuild.js';
import type { SourceFile } from './source-file.js';
import { access } from './syntax.js';

export const copierName = ({ name }: ObjectType): string => `copy${name}`;

interface CopyOptions {
  readonly roots: readonly ObjectType[];
  /** What a client sent is copied before it is validated, and may lack a required field. */
  readonly unvalidated?: boolean;
}

/** Exports a deep copy function for each of `roots`. */
export function emitCopies(file: SourceFile, set: TypeSet, { roots, unvalidated }: CopyOptions): void {
  const rebuilder = { file, functionFor: copierName };
  const copied = (field: Field): Assignment => {
    const assignment = carriedOver(field, rebuilder);
    if (field.optional || !unvalidated) return assignment;
    return { ...assignment, condition: `${file.runtime('isPresent')}(${access('from', field.name)})` };
  };

  for (const type of new Set(roots.flatMap(reachableFrom))) {
    const assignments = [
      ...type.envelope.map((field) =>
        field.name === 'metadata' ? metadataCarriedOver(file) : carriedOver(field, rebuilder),
      ),
      ...type.fields.map(copied),
    ];
    addRebuildFunction(file, {
      name: copierName(type),
      exported: roots.includes(type),
      sourceType: file.typeName(set, type),
      targetType: file.typeName(set, type),
      types: [type],
      usesSource: assignments.length > 0,
      assignments,
    });
  }
}
