// A discriminated union is one object with the fields of all its members, and a `oneOf` that says which go together.
import { isRecord, jsonEqual, ownValue } from '../json.js';
import type { Schema } from './schema.js';

export interface Union {
  /** The field whose value tells the members apart. */
  readonly discriminator: string;
  readonly members: readonly UnionMember[];
}

export interface UnionMember {
  /** The discriminator's values that stand for this member. */
  readonly choices: readonly string[];
  /** With the discriminator, and whatever else every member has. */
  readonly fields: readonly string[];
  readonly required: readonly string[];
}

/** The `oneOf` of a union whose object has those fields. */
export const branchesOf = ({ discriminator, members }: Union, allFields: readonly string[]): Schema[] =>
  members.map(({ choices, fields, required }) => {
    const foreign = allFields.filter((name) => !fields.includes(name));
    return {
      properties: { [discriminator]: { enum: choices } },
      ...(required.length > 0 && { required }),
      ...(foreign.length > 0 && { not: { anyOf: foreign.map((name) => ({ required: [name] })) } }),
    };
  });

const unions = new WeakMap<Schema, Union | undefined>();

/** Undefined unless the schema's `oneOf` is just what `branchesOf` writes. */
export function unionOf(schema: Schema): Union | undefined {
  if (schema.oneOf === undefined) return undefined;
  if (!unions.has(schema)) unions.set(schema, readUnion(schema));
  return unions.get(schema);
}

function readUnion({ oneOf = [], properties = {} }: Schema): Union | undefined {
  const [discriminator = ''] = Object.keys(oneOf[0]?.properties ?? {});
  const foreignTo = ({ not }: Schema) => not?.anyOf?.flatMap(({ required = [] }) => required) ?? [];
  const members = oneOf.map((branch): UnionMember => ({
    choices: ownValue(branch.properties, discriminator)?.enum?.filter((choice) => typeof choice === 'string') ?? [],
    fields: Object.keys(properties).filter((name) => !foreignTo(branch).includes(name)),
    required: branch.required ?? [],
  }));
  const union = { discriminator, members };
  const choices = members.flatMap((member) => member.choices);
  const isUnion =
    jsonEqual(ownValue(properties, discriminator)?.enum, choices) &&
    new Set(choices).size === choices.length &&
    oneOf.every((branch, at) => jsonEqual(branch, branchesOf(union, foreignTo(branch))[at]));
  return isUnion ? union : undefined;
}

/** The member that a value says it is. */
export function memberFor({ discriminator, members }: Union, value: unknown): UnionMember | undefined {
  const choice = isRecord(value) ? ownValue(value, discriminator) : undefined;
  return typeof choice === 'string' ? members.find(({ choices }) => choices.includes(choice)) : undefined;
}

/** The fields that a value must have. In a union they depend on the value. */
export function requiredIn(schema: Schema, value: unknown): readonly string[] {
  const union = unionOf(schema);
  return (union && memberFor(union, value)?.required) ?? schema.required ?? [];
}
