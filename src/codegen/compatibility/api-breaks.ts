import type { CrdVersion, CustomResourceDefinition } from '../../machinery/scheme/crd.js';
import { fieldNamed, objectWithin, type Api, type ApiKind, type ObjectType } from '../model.js';
import type { Place, Problem } from '../problems.js';
import { schemaBreaks, type Break } from './schema-breaks.js';

type Crds = readonly CustomResourceDefinition[];

const KEEP = 'Keep it as it was';

/** How the CRDs of `api` break the users of the CRDs `before`, each at the place in the types where it can be mended. */
export function apiBreaks(before: Crds, after: Crds, api: Api): Problem[] {
  return before.flatMap((was) => {
    const { group, names } = was.spec;
    const is = after.find(({ spec }) => spec.names.kind === names.kind);
    const kind = api.kinds.find(({ hub }) => hub.name === names.kind);
    if (is && kind) return [...kindBreaks(was, is, kind)];
    const cure = `Keep it until no client asks for ${names.plural}.${group}, and its objects have been deleted`;
    return problem({ file: api.hub.file, line: 1 }, names.kind, { path: [], change: 'is gone', cure });
  });
}

function* kindBreaks(was: CustomResourceDefinition, is: CustomResourceDefinition, kind: ApiKind): Generator<Problem> {
  const { name, place } = kind.hub;
  const ofKind = (change: string, cure: string) => problem(place, name, { path: [], change, cure });
  const [before, after] = [was.spec, is.spec];
  const unreachable = 'so its stored objects are out of reach';
  if (before.group !== after.group)
    yield ofKind(`has left the group ${before.group}, ${unreachable}`, 'Keep the group, and add a name with inGroup');
  if (before.names.plural !== after.names.plural)
    yield ofKind(`is no longer called ${before.names.plural}, ${unreachable}`, KEEP);
  if (before.scope !== after.scope) yield ofKind(`is no longer ${before.scope}, ${unreachable}`, 'Add another kind');
  for (const alias of aliasesOf(was).filter((each) => !aliasesOf(is).includes(each)))
    yield ofKind(`no longer answers to "kubectl get ${alias}"`, 'Keep that name beside the new one');

  for (const old of before.versions.filter(({ served }) => served)) {
    const version = after.versions.find((each) => each.name === old.name);
    const type = kind.versions.find((each) => each.version.name === old.name)?.type;
    if (!version || !type) {
      const cure = 'Mark that version @deprecated, store another, run "store migrate", and wait for its clients to go';
      yield ofKind(`is gone from ${old.name}`, cure);
      continue;
    }
    for (const each of versionBreaks(old, version))
      yield problem(placeOf(type, each.path), `${old.name}.${name}`, each);
  }
}

const aliasesOf = ({ spec: { names } }: CustomResourceDefinition): string[] => [
  names.singular,
  ...(names.shortNames ?? []),
  ...(names.categories ?? []),
];

function* versionBreaks(before: CrdVersion, after: CrdVersion): Generator<Break> {
  yield* schemaBreaks(before.schema.openAPIV3Schema, after.schema.openAPIV3Schema);
  const [was, is] = [before.subresources?.scale, after.subresources?.scale];
  if (was && was.specReplicasPath !== is?.specReplicasPath)
    yield { path: [], change: `no longer scales by ${was.specReplicasPath}`, cure: KEEP };
  for (const { jsonPath } of before.selectableFields ?? []) {
    if (!after.selectableFields?.some((field) => field.jsonPath === jsonPath))
      yield { path: jsonPath.split('.').slice(1), change: 'can no longer be selected by', cure: 'Keep it @selectable' };
  }
}

/** The last field on the path that is still there, and is the author's own. */
function placeOf(type: ObjectType, [name = '', ...rest]: readonly string[]): Place {
  const field = fieldNamed(type, name);
  if (field === undefined) return type.place;
  const inner = objectWithin(field.value);
  return inner && !inner.shared && rest.length > 0 ? placeOf(inner, rest) : field.place;
}

const problem = (place: Place, subject: string, { path, change, cure }: Break): Problem => ({
  ...place,
  message: `${[subject, ...path].join('.')} ${change}. ${cure}`,
});
