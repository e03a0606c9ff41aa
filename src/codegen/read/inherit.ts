import { jsonEqual } from '../../machinery/json.js';
import {
  objectWithin,
  reachableFrom,
  type ConversionPair,
  type Field,
  type ObjectType,
  type Rules,
  type Value,
} from '../model.js';

/** Whether a rule or a condition on a hub type names a field that the version has in another form. */
type NamesOther = (rule: unknown, type: ObjectType | undefined) => boolean;

/** Gives a version's types what they do not restate from the hub's. Hand-converted fields may mean something else. */
export function inheritFromHub(pairs: readonly ConversionPair[]): void {
  const differing = new Map(pairs.map((pair) => [pair.hub, differingFields(pair)]));
  const namesOther: NamesOther = (rule, type) => {
    const words = new Set(wordsIn(JSON.stringify(rule)));
    const names = (type ? reachableFrom(type) : []).flatMap((held) => differing.get(held) ?? []);
    return names.some((name) => wordsIn(name).every((word) => words.has(word)));
  };

  for (const pair of pairs) {
    const { versioned, hub } = pair;
    versioned.description ??= hub.description;
    versioned.rules = inheritRules(versioned.rules, hub.rules, (rule) => !namesOther(rule, hub));
    for (const { target, source } of generatedBothWays(pair)) inheritField(target, source, namesOther);
  }
}

/** In CEL, `max-age` is `max__dash__age`. */
const wordsIn = (text: string): string[] => text.match(/[A-Za-z\d]+/g) ?? [];

/** The targets are the version's. */
const generatedBothWays = ({ toHub, fromHub }: ConversionPair) =>
  fromHub.fields
    .filter((field) => field.kind === 'generated')
    .filter(({ source }) => toHub.fields.some(({ kind, target }) => kind === 'generated' && target === source));

/** Those too that the hub has as an empty list or map where the version has nothing. */
function differingFields(pair: ConversionPair): string[] {
  const alike = generatedBothWays(pair).filter(
    ({ target, source }) => !target.optional || source.optional || (target.default ?? source.default) !== undefined,
  );
  return pair.hub.fields.filter((field) => !alike.some(({ source }) => source === field)).map(({ name }) => name);
}

function inheritField(field: Field, hub: Field, namesOther: NamesOther): void {
  field.description ??= hub.description;
  field.column ??= hub.column;
  field.selectable ??= hub.selectable;
  field.scale ??= hub.scale;
  field.protobuf ??= hub.protobuf;
  if (field.optional && field.default === undefined) field.default = hub.default;
  inheritValue(field.value, hub.value, (rule) => !namesOther(rule, objectWithin(hub.value)));
}

function inheritValue(value: Value, hub: Value, applies: (rule: unknown) => boolean): void {
  const { listMapKeys, ...others } = hub.rules;
  const keepsKeys = (value.rules.listType ?? 'map') === 'map';
  value.rules = inheritRules(value.rules, keepsKeys ? hub.rules : others, applies);
  value.description ??= hub.description;
  if ('element' in value.shape && 'element' in hub.shape) inheritValue(value.shape.element, hub.shape.element, applies);
}

/** What does not apply to the version's own fields still holds there, by way of the hub. */
function inheritRules(own: Rules, hub: Rules, applies: (rule: unknown) => boolean): Rules {
  const { rule = [], allOf, anyOf, oneOf, not, ...plain } = hub;
  const conditions = Object.entries({ allOf, anyOf, oneOf, not }).filter(([, each]) => each && applies(each));
  const inherited = rule.filter(
    (each) =>
      applies([each.rule, each.messageExpression, each.fieldPath]) &&
      !own.rule?.some((other) => jsonEqual(each, other)),
  );
  return {
    ...plain,
    ...Object.fromEntries(conditions),
    ...own,
    ...(inherited.length > 0 && { rule: [...inherited, ...(own.rule ?? [])] }),
  };
}
