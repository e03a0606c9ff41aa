// A union of object types becomes one type with the fields of all its members, which every emitter can treat as any other.
import { jsonEqual } from '../../machinery/json.js';
import type { ValidationRule } from '../../machinery/scheme/schema.js';
import { memberFor, type Union, type UnionMember } from '../../machinery/scheme/union.js';
import { escapeName } from '../../cel/index.js';
import { fieldNamed, type Field, type ObjectType, type Rules, type Value } from '../model.js';
import type { Place, Report } from '../problems.js';

/** One member as it is declared. */
export interface DeclaredMember {
  readonly place: Place;
  readonly fields: readonly Field[];
  readonly rules: Rules;
}

const literalsOf = (field: Field | undefined): string[] =>
  field?.value.shape.kind === 'string' ? (field.value.shape.choices ?? []).map(String) : [];

/** Gives the type its fields, its members and their rules. */
export function flattenUnion(type: ObjectType, members: readonly DeclaredMember[], report: Report): void {
  const inEach = (name: string) => members.map((member) => fieldNamed(member, name));
  const names = [...new Set(members.flatMap(({ fields }) => fields.map(({ name }) => name)))];
  const discriminator = names.find((name) => {
    const choices = inEach(name).map(literalsOf);
    return choices.every(({ length }) => length > 0) && new Set(choices.flat()).size === choices.flat().length;
  });
  if (discriminator === undefined) {
    report(type.place, `${type.name} needs a field that tells its members apart by string literals, as in type: 'A'`);
    return;
  }

  for (const name of names) {
    const declared = inEach(name).filter((field) => field !== undefined);
    const first = declared.find((field) => field.default !== undefined) ?? declared[0];
    if (first === undefined) continue;
    const field = { ...joined(first, declared), optional: inEach(name).some((each) => each?.optional ?? true) };
    type.fields.push(name === discriminator ? { ...field, value: joinedChoices(declared) } : field);
    if (name === discriminator) continue;
    for (const { place } of declared.filter(
      (other) => !jsonEqual(meaningOf(joined(other, declared)), meaningOf(field)),
    )) {
      report(place, `${name} must have the same type and markers in every member of ${type.name} that has it`);
    }
  }

  const choicesOf = (member: DeclaredMember) => literalsOf(fieldNamed(member, discriminator));
  type.union = {
    discriminator,
    members: members.map((member) => ({
      choices: choicesOf(member),
      fields: member.fields.map(({ name }) => name),
      required: member.fields.filter(({ optional }) => !optional).map(({ name }) => name),
    })),
  };
  for (const member of members) {
    const { rule = [], ...others } = member.rules;
    for (const name of Object.keys(others)) report(member.place, `@${name} cannot be on a member of ${type.name}`);
    const guarded = rule.map((each) => onlyFor(each, discriminator, choicesOf(member)));
    if (guarded.length > 0) type.rules.rule = [...(type.rules.rule ?? []), ...guarded];
  }
}

/** What does not bear on a field's value needs saying in only one member. */
function joined(field: Field, namesakes: readonly Field[]): Field {
  const given = <Key extends keyof Field>(key: Key) =>
    field[key] ?? namesakes.find((each) => each[key] !== undefined)?.[key];
  return {
    ...field,
    description: given('description'),
    column: given('column'),
    selectable: given('selectable'),
    scale: given('scale'),
    protobuf: given('protobuf'),
  };
}

const joinedChoices = (discriminators: readonly Field[]): Value => ({
  shape: { kind: 'string', choices: discriminators.flatMap(literalsOf) },
  rules: discriminators.reduce<Rules>((rules, { value }) => ({ ...value.rules, ...rules }), {}),
});

const meaningOf = ({ value, default: fallback, column, selectable, scale, protobuf }: Field) => ({
  ...{ fallback, column, selectable, scale, protobuf },
  value: outline(value),
});

const outline = ({ shape, rules }: Value): unknown => ({
  ...shape,
  rules,
  type: 'type' in shape && shape.type.name,
  element: 'element' in shape && outline(shape.element),
});

/** A member's rule, as a rule of the whole union. */
function onlyFor(validation: ValidationRule, discriminator: string, choices: readonly string[]): ValidationRule {
  const { rule, message = `failed rule: ${rule}`, optionalOldSelf } = validation;
  const values = /\boldSelf\b/.test(rule) && !optionalOldSelf ? ['self', 'oldSelf'] : ['self'];
  const isOther = values.map((value) => `!(${value}.${escapeName(discriminator)} in ${JSON.stringify(choices)})`);
  return { ...validation, rule: [...isOther, `(${rule})`].join(' || '), message };
}

/** The member that a default is of, which may leave its discriminator to a default in turn. */
export function memberOf(type: ObjectType, json: Record<string, unknown>): UnionMember | undefined {
  const { union } = type;
  return union && memberFor(union, { [union.discriminator]: fieldNamed(type, union.discriminator)?.default, ...json });
}

/** The discriminator's values with which a field may be set. Undefined if it always may. */
export function choicesWith(name: string, union: Union | undefined): string[] | undefined {
  const members = union?.members.filter(({ fields }) => fields.includes(name));
  return members?.length === union?.members.length ? undefined : members?.flatMap(({ choices }) => choices);
}

/** Why generated code cannot make a `to` of every `from`, though it can convert each field. */
export function unionMismatch(from: ObjectType, to: ObjectType): string | undefined {
  if (from.union?.discriminator !== to.union?.discriminator) return 'they are not unions with the same discriminator';
  const hasDefault = (name: string) => [from, to].some((type) => fieldNamed(type, name)?.default !== undefined);
  for (const source of from.union?.members ?? []) {
    for (const choice of source.choices) {
      const target = to.union?.members.find(({ choices }) => choices.includes(choice));
      const lost = source.fields.find((name) => target?.fields.includes(name) === false);
      const unset = target?.required.find((name) => !source.required.includes(name) && !hasDefault(name));
      if (lost ?? unset)
        return `for ${JSON.stringify(choice)}, ${lost ? `${lost} would be lost` : `nothing sets ${unset}`}`;
    }
  }
  return undefined;
}
