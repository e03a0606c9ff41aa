import { reachableFrom, type ObjectType, type TypeSet } from '../model.js';
import { addRebuildFunction, carriedOver, metadataCarriedOver } from './rebuild.js';
import type { SourceFile } from './source-file.js';

export const copierName = ({ name }: ObjectType): string => `copy${name}`;

/** Exports a deep copy function for each of `roots`. */
export function emitCopies(file: SourceFile, set: TypeSet, roots: readonly ObjectType[]): void {
  const rebuilder = { file, functionFor: copierName };
  for (const type of new Set(roots.flatMap(reachableFrom))) {
    const assignments = [
      ...type.envelope.map((field) =>
        field.name === 'metadata' ? metadataCarriedOver(file) : carriedOver(field, rebuilder),
      ),
      ...type.fields.map((field) => carriedOver(field, rebuilder)),
    ];
    addRebuildFunction(file, {
      name: copierName(type),
      exported: roots.includes(type),
      sourceType: file.typeName(set, type),
      targetType: file.typeName(set, type),
      usesSource: assignments.length > 0,
      assignments,
    });
  }
}
