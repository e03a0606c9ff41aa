import { isScalar, type Field, type ObjectType, type Value } from '../model.js';
import type { SourceFile } from './source-file.js';
import { access, braces, key } from './syntax.js';

// A copy and a conversion are the same code: a new object, built field by field from `from`.

export interface Rebuilder {
  readonly file: SourceFile;
  /** The function that rebuilds an object of this type. */
  readonly functionFor: (type: ObjectType) => string;
}

export interface Assignment {
  readonly name: string;
  readonly expression: string;
  /** The assignment is made only if this holds. */
  readonly condition?: string;
  /** Whether the target's type lets the field be absent. */
  readonly optional?: boolean;
}

/** An expression for a value that equals `source` and shares no memory with it. */
export function rebuilt(source: string, value: Value, rebuilder: Rebuilder): string {
  const { shape } = value;
  if (!('element' in shape)) return isScalar(value) ? source : `${callback(value, rebuilder)}(${source})`;
  // A spread, unlike an assignment, treats `__proto__` as any other key.
  if (isScalar(shape.element)) return shape.kind === 'list' ? `[...${source}]` : `{ ...${source} }`;
  const each = callback(shape.element, rebuilder);
  return shape.kind === 'list'
    ? `${source}.map(${each})`
    : `${rebuilder.file.runtime('mapValues')}(${source}, ${each})`;
}

function callback(value: Value, rebuilder: Rebuilder): string {
  const { shape } = value;
  if (shape.kind === 'object') return rebuilder.functionFor(shape.type);
  if ('element' in shape) return `(inner) => (${rebuilt('inner', value, rebuilder)})`;
  return rebuilder.file.runtime(`copy${shape.kind}`);
}

export function carriedOver(field: Field, rebuilder: Rebuilder): Assignment {
  const { name, optional, typedAsRequired, value } = field;
  const source = access('from', name);
  const isPresent = typedAsRequired ? `${rebuilder.file.runtime('isPresent')}(${source})` : `${source} !== undefined`;
  const condition = optional ? isPresent : undefined;
  return { name, expression: rebuilt(source, value, rebuilder), condition, optional: isTypedAsOptional(field) };
}

export const isTypedAsOptional = ({ optional, typedAsRequired }: Field): boolean => optional && !typedAsRequired;

export const metadataCarriedOver = (file: SourceFile): Assignment => ({
  name: 'metadata',
  expression: `${file.runtime('copyMetadataOf')}(from)`,
});

export interface RebuildFunction {
  readonly name: string;
  readonly exported: boolean;
  readonly sourceType: string;
  readonly targetType: string;
  readonly usesSource: boolean;
  readonly firstStatement?: string;
  /** In the order that the keys are to have. */
  readonly assignments: readonly Assignment[];
}

export function addRebuildFunction(file: SourceFile, definition: RebuildFunction): void {
  const { name, exported, sourceType, targetType, usesSource, firstStatement } = definition;
  const head = `${exported ? 'export ' : ''}function ${name}(${usesSource ? 'from' : '_from'}: ${sourceType}): ${targetType}`;
  const statements = [...(firstStatement ? [firstStatement] : []), ...buildStatements(file, definition)];
  file.add(`${head} {\n${statements.join('\n')}\n}`);
}

/** One literal for as long as the fields are sure to be there, which is fastest, and then one statement a field. */
function buildStatements(file: SourceFile, { assignments, targetType }: RebuildFunction): string[] {
  const firstUnsure = assignments.findIndex(({ condition }) => condition);
  const sure = firstUnsure === -1 ? assignments : assignments.slice(0, firstUnsure);
  const rest = assignments.slice(sure.length);
  const start = braces(sure.map(({ name, expression }) => `${key(name)}: ${expression}`));
  if (rest.length === 0) return [`return ${start};`];
  return [
    rest.every(({ optional }) => optional)
      ? `const to: ${targetType} = ${start};`
      : `const to = ${file.runtime('unfinished')}<${targetType}>(${start});`,
    ...rest.map(
      ({ name, expression, condition }) =>
        `${condition ? `if (${condition}) ` : ''}${access('to', name)} = ${expression};`,
    ),
    'return to;',
  ];
}
