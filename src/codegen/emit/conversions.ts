import { isKind, objectWithin, type ConversionPair, type FieldSource, type TypeSet, type Version } from '../model.js';
import { conversionName, type Direction } from '../names.js';
import { orDefault } from './defaulters.js';
import {
  addRebuildFunction,
  carriedOver,
  isTypedAsOptional,
  metadataCarriedOver,
  rebuilt,
  type Assignment,
  type Rebuilder,
} from './rebuild.js';
import type { SourceFile } from './source-file.js';
import { access, literal } from './syntax.js';

interface Sides {
  readonly hub: TypeSet;
  readonly version: Version;
}

/** Exports both conversions of each kind in a version. */
export function emitConversions(file: SourceFile, sides: Sides): void {
  const { counterparts } = sides.version;
  const called = { ToHub: calledIn(counterparts, 'ToHub'), FromHub: calledIn(counterparts, 'FromHub') };
  for (const pair of counterparts) {
    for (const direction of ['ToHub', 'FromHub'] as const) {
      if (called[direction].has(pair.hub.name)) emitConversion(file, sides, pair, direction);
    }
  }
}

/** A field may be generated one way and hand-written the other, so its type may need only one conversion. */
function calledIn(counterparts: readonly ConversionPair[], direction: Direction): Set<string> {
  const called = new Set(counterparts.filter(({ hub }) => isKind(hub)).map(({ hub }) => hub.name));
  for (const name of called) {
    const pair = counterparts.find(({ hub }) => hub.name === name);
    for (const { kind, target } of (direction === 'ToHub' ? pair?.toHub : pair?.fromHub)?.fields ?? []) {
      const inner = objectWithin(target.value);
      if (inner && kind === 'generated') called.add(inner.name);
    }
  }
  return called;
}

function emitConversion(file: SourceFile, { hub, version }: Sides, pair: ConversionPair, direction: Direction): void {
  const { name, handWritten, fields } = direction === 'ToHub' ? pair.toHub : pair.fromHub;
  const [hubType, versionedType] = [file.typeName(hub, pair.hub), file.typeName(version, pair.versioned)];
  const rebuilder: Rebuilder = { file, functionFor: (type) => conversionName(type.name, direction) };

  const typeMeta = [
    { name: 'apiVersion', expression: literal(version.apiVersion) },
    { name: 'kind', expression: literal(pair.hub.name) },
  ];
  const envelope = isKind(pair.hub) ? [...(direction === 'FromHub' ? typeMeta : []), metadataCarriedOver(file)] : [];
  const call =
    handWritten &&
    `${file.import('handWritten', version.conversionsFile)}.${name}(${handWritten.takesSource ? 'from' : ''});`;

  addRebuildFunction(file, {
    name,
    exported: isKind(pair.hub),
    sourceType: direction === 'ToHub' ? versionedType : hubType,
    targetType: direction === 'ToHub' ? hubType : versionedType,
    types: [pair.hub, pair.versioned],
    usesSource:
      isKind(pair.hub) || handWritten?.takesSource === true || fields.some(({ kind }) => kind === 'generated'),
    firstStatement: call && fields.some(({ kind }) => kind === 'hand-written') ? `const byHand = ${call}` : call,
    assignments: [...envelope, ...fields.map((field) => assignment(field, rebuilder))],
  });
}

function assignment(field: FieldSource, rebuilder: Rebuilder): Assignment {
  const { name } = field.target;
  const optional = isTypedAsOptional(field.target);
  if (field.kind === 'hand-written') {
    const expression = access('byHand', name);
    return { name, expression, condition: optional ? `${expression} !== undefined` : undefined, optional };
  }
  const { source, fallback } = field;
  if (fallback === undefined) return { ...carriedOver(source, rebuilder), optional };
  const present = orDefault(rebuilder.file, access('from', name), { ...source, default: fallback });
  const operand = 'element' in source.value.shape ? `(${present})` : present;
  return { name, expression: rebuilt(operand, source.value, rebuilder) };
}
