import type { ConversionPair, Field, Value } from '../model.js';

/** Gives a version's type what it does not restate from the hub's. Hand-converted fields may mean something else. */
export function inheritFromHub({ versioned, hub, toHub, fromHub }: ConversionPair): void {
  versioned.description ??= hub.description;
  // A `@rule` names the hub's fields, and holds for every version by way of the hub.
  const { rule: _rule, ...inherited } = hub.rules;
  versioned.rules = { ...inherited, ...versioned.rules };
  for (const field of fromHub.fields) {
    if (field.kind !== 'generated') continue;
    const bothWays = toHub.fields.some(({ kind, target }) => kind === 'generated' && target === field.source);
    if (bothWays) inheritField(field.target, field.source);
  }
}

function inheritField(field: Field, hub: Field): void {
  field.description ??= hub.description;
  field.column ??= hub.column;
  field.selectable ??= hub.selectable;
  field.scale ??= hub.scale;
  if (field.optional && field.default === undefined) field.default = hub.default;
  inheritValue(field.value, hub.value);
}

function inheritValue(value: Value, hub: Value): void {
  const { listMapKeys, rule: _rule, ...inherited } = hub.rules;
  const keepsKeys = listMapKeys && (value.rules.listType ?? 'map') === 'map';
  value.rules = { ...inherited, ...(keepsKeys && { listMapKeys }), ...value.rules };
  value.description ??= hub.description;
  if ('element' in value.shape && 'element' in hub.shape) inheritValue(value.shape.element, hub.shape.element);
}
