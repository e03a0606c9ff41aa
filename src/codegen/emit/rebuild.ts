import { isScalar, type Field, type ObjectType, type Value } from '../model.js';
import type { SourceFile } from './source-file.js';
import { access, braces, key, literal } from './syntax.js';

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
  const { name, optional, value } = field;
  const source = access('from', name);
  // An object may have been stored before a field was required. A scalar that is missing is carried over as it is.
  const mayBeMissing = optional || !isScalar(value);
  const isPresent = () =>
    isTypedAsOptional(field) ? `${source} !== undefined` : `${rebuilder.file.runtime('isPresent')}(${source})`;
  const condition = mayBeMissing ? isPresent() : undefined;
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
  /** What the source and the target are of. */
  readonly types: readonly ObjectType[];
  readonly usesSource: boolean;
  readonly firstStatement?: string;
  /** In the order that the keys are to have. */
  readonly assignments: readonly Assignment[];
}

export function addRebuildFunction(file: SourceFile, definition: RebuildFunction): void {
  const { name, exported, types, sourceType, targetType, firstStatement, assignments } = definition;
  const isUnion = types.some(({ union }) => union);
  const isOpen = types.some(({ rules }) => rules.preserveUnknownFields);
  const workedOn = (type: string) => (isUnion ? flattened(file, type) : type);
  function finished(built: string): string {
    const declared = types.flatMap(({ envelope, fields }) => [...envelope, ...fields].map((field) => field.name));
    const whole = isOpen
      ? `${file.runtime('withUnknownFields')}<${workedOn(targetType)}>(${built}, from, ${literal([...new Set(declared)])})`
      : built;
    return isUnion ? `${file.runtime('asUnion')}<${targetType}>(${whole})` : whole;
  }

  const parameter = `${definition.usesSource || isOpen ? 'from' : '_from'}: ${workedOn(sourceType)}`;
  const statements = [
    ...(firstStatement ? [firstStatement] : []),
    ...buildStatements(file, assignments, workedOn(targetType), finished),
  ];
  file.add(`${exported ? 'export ' : ''}function ${name}(${parameter}): ${targetType} {\n${statements.join('\n')}\n}`);
}

/** Generated code meets a union before it is validated, when it may have the fields of any member. */
export const flattened = (file: SourceFile, union: string): string => `${file.runtimeType('Flattened')}<${union}>`;

/** One literal for as long as the fields are sure to be there, which is fastest, and then one statement a field. */
function buildStatements(
  file: SourceFile,
  assignments: readonly Assignment[],
  targetType: string,
  finished: (built: string) => string,
): string[] {
  const firstUnsure = assignments.findIndex(({ condition }) => condition);
  const sure = firstUnsure === -1 ? assignments : assignments.slice(0, firstUnsure);
  const rest = assignments.slice(sure.length);
  const start = braces(sure.map(({ name, expression }) => `${key(name)}: ${expression}`));
  if (rest.length === 0) return [`return ${finished(start)};`];
  return [
    rest.every(({ optional }) => optional)
      ? `const to: ${targetType} = ${start};`
      : `const to = ${file.runtime('unfinished')}<${targetType}>(${start});`,
    ...rest.map(
      ({ name, expression, condition }) =>
        `${condition ? `if (${condition}) ` : ''}${access('to', name)} = ${expression};`,
    ),
    `return ${finished('to')};`,
  ];
}
