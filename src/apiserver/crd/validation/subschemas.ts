import { isList } from '../../../machinery/json.js';
import { isResourceField, valuesOf, type Schema } from '../../../machinery/scheme/schema.js';

/** A schema inside a version's schema, or that one itself. */
export interface Place {
  readonly schema: Schema;
  /** Such as `spec.versions[0].schema.openAPIV3Schema.properties[spec].items`. */
  readonly path: string;
  readonly parent?: Place;
  /** How the parent holds it. */
  readonly via: 'root' | 'properties' | 'additionalProperties' | 'items' | 'allOf' | 'anyOf' | 'oneOf' | 'not';
  /** A property's name, or the index in a junctor. */
  readonly key?: string | number;
  /** Whether it is inside `allOf`, `anyOf`, `oneOf` or `not`, where it may only add conditions. */
  readonly isNested: boolean;
}

export const isJunctor = ({ via }: Place): boolean => ['allOf', 'anyOf', 'oneOf', 'not'].includes(via);

export const isResource = ({ via, schema }: Place): boolean =>
  via === 'root' || schema['x-kubernetes-embedded-resource'] === true;

/** The place and those above it, the nearest first. */
export function lineageOf(place: Place): Place[] {
  const lineage = [];
  for (let each: Place | undefined = place; each; each = each.parent) lineage.push(each);
  return lineage;
}

/** The `apiVersion`, `kind` or `metadata` that the place is, or is inside. */
export const metaFieldAbove = (place: Place): Place | undefined =>
  lineageOf(place).findLast(
    ({ via, key, parent }) => via === 'properties' && isResourceField(String(key)) && parent && isResource(parent),
  );

/** Every one, each after its parent. */
export function placesIn(root: Schema, rootPath: string): Place[] {
  const places: Place[] = [{ schema: root, path: rootPath, via: 'root', isNested: false }];
  for (const parent of places) {
    const add = (schema: Schema | undefined, via: Place['via'], key?: string | number, isNested = parent.isNested) => {
      const path = `${parent.path}.${via}${key === undefined ? '' : `[${key}]`}`;
      if (schema && !isList(schema)) places.push({ schema, path, parent, via, key, isNested });
    };
    const { schema } = parent;
    for (const [name, property] of Object.entries(schema.properties ?? {})) add(property, 'properties', name);
    add(valuesOf(schema), 'additionalProperties');
    add(schema.items, 'items');
    add(schema.not, 'not', undefined, true);
    for (const junctor of ['allOf', 'anyOf', 'oneOf'] as const) {
      for (const [index, branch] of (schema[junctor] ?? []).entries()) add(branch, junctor, index, true);
    }
  }
  return places;
}
