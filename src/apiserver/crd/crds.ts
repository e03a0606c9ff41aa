import { quote } from '../../machinery/errors/field-errors.js';
import type { HubObject } from '../../machinery/meta/types.js';
import type { CustomResourceDefinition } from '../../machinery/scheme/crd.js';
import { originalOf, type Kind } from '../../machinery/scheme/kind.js';
import { defineResource, type Resource } from '../registry/resource.js';
import { kindOf } from './kind.js';

/** The kinds that some CRDs define. */
export interface Crds {
  readonly kinds: readonly Kind[];
  /**
   * Picks one by its kind, such as `Report`, or with its group, as `Report.example.com` or `reports.example.com`. `Hub` is
   * your own type for an object in the storage version, without `apiVersion` and `kind`. Nothing compares it with the schema.
   */
  kind<Hub extends HubObject = HubObject & Record<string, unknown>>(name: string): Kind<Hub>;
  /** The given resources, and one with no strategy for each kind that is not among them. */
  resources(...own: readonly Resource[]): Resource[];
}

export function crdsOf(definitions: readonly CustomResourceDefinition[]): Crds {
  const kinds = definitions.map(kindOf);
  return {
    kinds,
    // eslint-disable-next-line @typescript-eslint/no-unsafe-type-assertion -- the schema checks objects; the type is the author's word
    kind: <Hub extends HubObject>(name: string) => pick(kinds, name) as Kind<Hub>,
    resources(...own) {
      const taken = new Set(own.map(({ kind }) => originalOf(kind)));
      return [...own, ...kinds.filter((kind) => !taken.has(kind)).map((kind) => defineResource(kind))];
    },
  };
}

function pick(kinds: readonly Kind[], name: string): Kind {
  const fullName = (kind: Kind) => `${kind.name}.${kind.group}`;
  const found = kinds.filter((kind) => [kind.name, fullName(kind), `${kind.plural}.${kind.group}`].includes(name));
  const [only, other] = found;
  if (only === undefined)
    throw new Error(`no CRD defines ${quote(name)}; the kinds are ${kinds.map(fullName).join(', ')}`);
  if (other !== undefined) throw new Error(`${quote(name)} could be ${found.map(fullName).join(' or ')}`);
  return only;
}
