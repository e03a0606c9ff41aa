import type { Conversion, ObjectType } from '../model.js';
import { readLayout } from '../read/layout.js';
import { planConversions } from '../read/plan-conversions.js';
import { Sources } from '../read/sources.js';
import { TypeReader } from '../read/type-reader.js';
import { quoted } from './sketch-schema.js';

/** Generation reports all that this passes over. */
const ignore = (): void => undefined;

/**
 * For each version whose fields are not the hub's, by its path: a conversions.ts with the right signatures. A CRD does
 * not say how its versions convert, and to guess would lose data, so the functions throw until they are written.
 */
export function conversionStubs(folder: string): Map<string, string> {
  const { hubFile, versions } = readLayout(folder, ignore);
  const sources = new Sources([hubFile, ...versions.map(({ file }) => file)], ignore);
  const hubKinds = new TypeReader(sources, hubFile, ignore).readKinds('HubObject', ['a hub kind']);
  const files = new Map<string, string>();
  for (const { name, file, conversionsFile } of versions) {
    const pairs = new TypeReader(sources, file, ignore)
      .readKinds('VersionedObject', ["a version's kind"], hubKinds)
      .flatMap(({ type }) =>
        hubKinds.filter((hub) => hub.type.name === type.name).map((hub) => ({ versioned: type, hub: hub.type })),
      );
    const stubs = planConversions(pairs, { version: name, handWritten: new Map(), report: ignore }).flatMap(
      ({ versioned, hub, toHub, fromHub }) => [
        ...stubOf(toHub, { namespace: name, type: versioned }, { namespace: 'hub', type: hub }),
        ...stubOf(fromHub, { namespace: 'hub', type: hub }, { namespace: name, type: versioned }),
      ],
    );
    const imports = `import type * as hub from '../hub/types.js';\nimport type * as ${name} from './types.js';`;
    if (stubs.length > 0) files.set(conversionsFile, `${[imports, ...stubs].join('\n\n')}\n`);
  }
  return files;
}

interface Side {
  readonly namespace: string;
  readonly type: ObjectType;
}

function stubOf({ name, fields }: Conversion, from: Side, to: Side): string[] {
  const left = ({ type }: Side) =>
    type.fields
      .filter((field) => !fields.some(({ target }) => target.name === field.name))
      .map((field) => quoted(field.name));
  const pick = (side: Side) => `Pick<${side.namespace}.${side.type.name}, ${left(side).join(' | ') || 'never'}>`;
  if (left(from).length + left(to).length === 0) return [];
  return [
    `export function ${name}(\n  _from: ${pick(from)},\n): ${pick(to)} {\n  throw new Error('${name} is yet to be written');\n}`,
  ];
}
