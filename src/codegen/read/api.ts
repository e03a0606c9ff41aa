import { join } from 'node:path';
import type TS from 'typescript';
import { META_PREFIX } from '../../machinery/scheme/schema.js';
import { ts } from '../compiler.js';
import type { Api, ObjectType, TypeSet, Version } from '../model.js';
import { handDefaulterName } from '../names.js';
import { type Report, throwIfReported } from '../problems.js';
import { reportBadNumbers } from '../protobuf/messages.js';
import { reportBadDefaults } from './check-defaults.js';
import { reportContradictions } from './check-rules.js';
import { readDoc } from './doc-comment.js';
import { readHandWritten } from './hand-written.js';
import { inheritFromHub } from './inherit.js';
import { assembleKinds, type VersionedKind } from './kinds.js';
import { readLayout, type VersionFolder } from './layout.js';
import { reportInvalidMarkedFields } from './marked-fields.js';
import type { Markers, Site } from './markers.js';
import { planConversions } from './plan-conversions.js';
import { Sources } from './sources.js';
import { type DeclaredKind, TypeReader } from './type-reader.js';

interface Context {
  readonly sources: Sources;
  readonly group: string;
  readonly hubFile: string;
  readonly hubKinds: readonly DeclaredKind[];
  readonly report: Report;
}

const LONE_KIND: [Site, ...Site[]] = ["a lone version's kind", 'a hub kind', "a version's kind"];
const VERSION_KIND: [Site] = ["a version's kind"];

/** Reads an API folder, or throws GenerationFailed with all that is wrong in it. */
export function readApi(folder: string): Api {
  // What is missing or does not parse would only cause false reports further on.
  const { layout, sources } = throwIfReported((report) => {
    const layout = readLayout(folder, report);
    const files = layout.versions.flatMap(({ file, conversionsFile, defaultsFile }) => [
      file,
      conversionsFile,
      defaultsFile,
    ]);
    return { layout, sources: new Sources([layout.hubFile, ...files], report) };
  });

  return throwIfReported((report) => {
    const { hubFile: file } = layout;
    const group = groupIn(sources.file(file), 'the top of hub/types.ts', report) ?? '';
    if (!group) report({ file, line: 1 }, 'name the API group above the imports: /** @group example.com */');

    const reader = new TypeReader(sources, file, report);
    const isLone = layout.versions.some((version) => version.file === file);
    const hubKinds = reader.readKinds('HubObject', isLone ? LONE_KIND : ['a hub kind']);
    if (hubKinds.length === 0)
      report({ file, line: 1 }, 'there is no kind: export an interface that extends HubObject');
    const hub = {
      name: 'hub',
      file,
      definitionPrefix: prefixOf(group, 'hub'),
      hasDeprecated: false,
      types: reader.types,
    };
    reportInvalidMarkedFields(hub, report);

    const context = { sources, group, hubFile: file, hubKinds, report };
    const read = layout.versions.map((version) => readVersion(version, context));
    const versions = read.map(({ version }) => version);
    checkInheritedRules(hub, versions, report);
    return {
      group,
      hub,
      versions,
      kinds: assembleKinds(
        hubKinds,
        read.flatMap(({ kinds }) => kinds),
        report,
      ),
    };
  });
}

const prefixOf = (group: string, version: string): string => `${group.split('.').reverse().join('.')}.${version}.`;

function groupIn(file: TS.SourceFile | undefined, site: Site | undefined, report: Report): string | undefined {
  const imports = file?.statements.filter(ts.isImportDeclaration) ?? [];
  return imports.map((node, index) => readDoc(node, index === 0 ? site : undefined, report))[0]?.markers.group;
}

function readVersion(folder: VersionFolder, context: Context): { version: Version; kinds: VersionedKind[] } {
  const { sources, group, hubKinds, report } = context;
  const isLone = folder.file === context.hubFile;
  if (!isLone) groupIn(sources.file(folder.file), undefined, report);
  const reader = new TypeReader(sources, folder.file, report);
  const declared = reader.readKinds(
    isLone ? 'HubObject' : 'VersionedObject',
    isLone ? LONE_KIND : VERSION_KIND,
    hubKinds,
  );
  const onExports = markersOnExports(folder.file, context);
  const kinds = declared.map((kind) => ({ ...kind, markers: { ...kind.markers, ...onExports.get(kind.type.name) } }));
  if (kinds.length === 0 && !isLone) {
    report({ file: folder.file, line: 1 }, 'there is no kind: export an interface that extends VersionedObject');
  }
  reportInvalidMarkedFields(reader, report);
  letClientsOmitDefaults(reader.types);

  const pairs = kinds.flatMap(({ type }) => {
    const hub = hubKinds.find((kind) => kind.type.name === type.name);
    if (!hub) report(type.place, `the hub has no kind ${type.name}`);
    return hub ? { versioned: type, hub: hub.type } : [];
  });
  const handWritten = readHandWritten(sources, folder.conversionsFile);
  const counterparts = planConversions(pairs, { version: folder.name, handWritten, report });
  inheritFromHub(counterparts);
  reportBadNumbers(reader, report);

  const version: Version = {
    ...folder,
    apiVersion: `${group}/${folder.name}`,
    definitionPrefix: prefixOf(group, folder.name),
    hasDeprecated: kinds.some(({ markers }) => markers.deprecated !== undefined),
    types: reader.types,
    counterparts,
    handDefaulted: handDefaultedTypes(folder, reader.types, context),
  };
  return { version, kinds: kinds.map((kind) => ({ ...kind, version })) };
}

/** A re-exported kind has no comment of its own in a version, so its markers stand on the export statement. */
function markersOnExports(path: string, { sources, report }: Context): Map<string, Markers> {
  const marked = new Map<string, Markers>();
  for (const node of sources.file(path)?.statements.filter(ts.isExportDeclaration) ?? []) {
    const { markers } = readDoc(node, "a version's kind", report);
    for (const name of sources.namesExportedBy(node)) marked.set(name, { ...marked.get(name), ...markers });
  }
  return marked;
}

/** So one declaration serves both sides: code can rely on a field that clients need not send. */
function letClientsOmitDefaults(types: readonly ObjectType[]): void {
  for (const field of types.flatMap(({ fields }) => fields)) {
    if (field.optional || field.default === undefined) continue;
    field.optional = true;
    field.typedAsRequired = true;
  }
}

function handDefaultedTypes(folder: VersionFolder, types: readonly ObjectType[], context: Context): Set<ObjectType> {
  const defaulted = new Set<ObjectType>();
  for (const [name, { place, takesSource }] of readHandWritten(context.sources, folder.defaultsFile)) {
    const type = types.find((candidate) => handDefaulterName(candidate.name) === name);
    if (!type) context.report(place, `${name} matches nothing: expected default<Type>, for a type that a kind uses`);
    else if (!takesSource) context.report(place, `${name} must take the ${type.name} to fill in`);
    else defaulted.add(type);
  }
  return defaulted;
}

/** A fault that a version merely inherits is reported on the hub alone. */
function checkInheritedRules(hub: TypeSet, versions: readonly TypeSet[], report: Report): void {
  const hubFaults = new Set<string>();
  for (const types of [hub, ...versions]) {
    const reportOnce: Report = (place, message) => {
      if (!hubFaults.has(message)) report(place, message);
      if (types === hub) hubFaults.add(message);
    };
    reportContradictions(types, reportOnce);
    reportBadDefaults(types, reportOnce);
  }
}

/** Reads the library's own types, such as ObjectMeta and Status. They have no kinds and no versions. */
export function readMeta(folder: string): TypeSet {
  return throwIfReported((report) => {
    const file = join(folder, 'types.ts');
    const reader = new TypeReader(new Sources([file], report), file, report);
    reader.readAllButKindBases();
    reportContradictions(reader, report);
    return { name: 'meta', file, definitionPrefix: META_PREFIX, hasDeprecated: false, types: reader.types };
  });
}
