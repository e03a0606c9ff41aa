import type { CustomResourceDefinition } from '../../machinery/scheme/crd.js';
import { declareTypes, type DeclaredTypes, type Place } from './declared-types.js';
import { knownTypes } from './known-types.js';
import { sketchKind } from './sketch-kind.js';
import type { Sketch, SketchedField, SketchedKind } from './sketch.js';
import { partOf, TypesFile, type Modules } from './types-file.js';

export interface ImportedTypes {
  /** Each file's text, by its path in the API's folder. */
  readonly files: ReadonlyMap<string, string>;
  /** Where the API will behave otherwise than the CRDs. */
  readonly notes: readonly string[];
}

const HUB = '../hub/types.js';

/** The types of some CRDs of one group, which Kubernetes would accept. Throws, with each path, for what types cannot say. */
export function typesFromCrds(crds: readonly CustomResourceDefinition[], imports: Omit<Modules, 'hub'>): ImportedTypes {
  const groups = [...new Set(crds.map(({ spec }) => spec.group))];
  if (groups.length > 1) throw new Error(`a folder holds one API group, and these CRDs are of ${groups.join(' and ')}`);

  const [notes, refusals] = [new Set<string>(), new Set<string>()];
  const knownType = knownTypes();
  const kinds = crds.map((crd) =>
    sketchKind(crd, {
      knownType,
      note: (path, text) => notes.add(`${path}: ${text}`),
      refuse: (path, text) => refusals.add(`${path}: ${text}`),
    }),
  );
  if (refusals.size > 0) throw new Error(['types cannot say all that the CRD does:', ...refusals].join('\n'));

  const types = declareTypes(kinds);
  const modules = { ...imports, hub: HUB };
  const versions = [...new Set(kinds.flatMap((kind) => kind.versions.map(({ name }) => name)))];
  const isLone = versions.length === 1;
  const hub = new TypesFile(types, { leansOnHub: false });
  for (const [kind, root] of types.roots) {
    const [stored] = kind.versions;
    const sketch = agreedOn(root, stored.root);
    const markers = [...kind.markers, ...(isLone ? stored.markers : []), ...sketch.markers];
    hub.addKind(kind.name, root, { ...sketch, markers });
  }
  const files = new Map([[`${isLone ? versions.join() : 'hub'}/types.ts`, hub.text(modules, groups.join())]]);
  for (const name of isLone ? [] : versions) files.set(`${name}/types.ts`, versionFile(name, types).text(modules));
  return { files, notes: [...notes] };
}

function versionFile(name: string, types: DeclaredTypes): TypesFile {
  const file = new TypesFile(types, { leansOnHub: true });
  const inVersion = (kind: SketchedKind) => kind.versions.find((version) => version.name === name);
  for (const [kind, root] of types.roots) {
    const version = inVersion(kind);
    if (version === undefined) continue;
    if (root.isUniform) file.addStatement(kind.name, version.markers, `export type { ${kind.name} } from '${HUB}';`);
    else file.addKind(kind.name, root, { ...version.root, markers: [...version.markers, ...version.root.markers] });
  }
  return file;
}

/** Rules and conditions name fields, which may be the very ones that differ. */
const NAMES_FIELDS = /^@(?:rule|allOf|anyOf|oneOf|not) /;

/** The hub has the storage version's fields. Its markers hold for every version, so it gets only those that all have. */
function agreedOn(place: Place, stored: Sketch): Sketch {
  if (place.isUniform) return stored;
  const all = [...place.sketches.values()];
  const markers = stored.markers.filter(
    (marker) => !NAMES_FIELDS.test(marker) && all.every((other) => other.markers.includes(marker)),
  );
  const { form } = stored;
  if ('element' in form) {
    const element = agreedOn(partOf(place, form.kind === 'list' ? '[]' : '{}'), form.element);
    return { ...stored, markers, form: { ...form, element } };
  }
  if (form.kind !== 'object') return { ...stored, markers };

  const others = all.flatMap((other) => (other.form.kind === 'object' ? other.form.fields : []));
  const fields = form.fields.map((field): SketchedField => {
    const namesakes = others.filter(({ name }) => name === field.name);
    return {
      ...field,
      markers: field.markers.filter((marker) => namesakes.every((other) => other.markers.includes(marker))),
      value: agreedOn(partOf(place, `.${field.name}`), field.value),
    };
  });
  return { ...stored, markers, form: { kind: 'object', fields } };
}
