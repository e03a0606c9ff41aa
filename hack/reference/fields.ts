import { readFileSync } from 'node:fs';
import { loadAll } from 'js-yaml';
import { table } from './table.js';

const RULES = /^(default|enum|format|pattern|(min|max)[a-zA-Z]+)$/;

function rowsOf(schema, path, isRequired) {
  const rules = Object.entries(schema)
    .filter(([key]) => RULES.test(key))
    .map(([key, value]) => `${key} \`${JSON.stringify(value)}\``);
  const row = [
    `\`${path}\``,
    schema.type,
    [...(isRequired ? ['required'] : []), ...rules].join(', '),
    schema.description,
  ];
  return [row, ...(schema.items ? rowsOf(schema.items, `${path}[]`, false) : fieldsOf(schema, `${path}.`))];
}

const fieldsOf = ({ properties = {}, required = [] }, prefix) =>
  Object.entries(properties)
    .filter(([name]) => prefix !== '' || !['apiVersion', 'kind', 'metadata'].includes(name))
    .flatMap(([name, schema]) => rowsOf(schema, prefix + name, required.includes(name)));

export function fields() {
  const crds = loadAll(readFileSync('src/restaurant/apis/generated/crds.yaml', 'utf8'));
  return [
    "# The restaurant's fields",
    '[The restaurant API](../restaurant.md) says how they behave.',
    ...crds
      .map((crd) => crd.spec)
      .flatMap(({ names, scope, versions }) =>
        versions.flatMap(({ name, schema: { openAPIV3Schema: root } }) => [
          `## ${names.kind}, ${name}`,
          `${root.description ?? ''} Scope: ${scope}.`,
          table(['Field', 'Type', 'Rules', 'Meaning'], fieldsOf(root, '')),
        ]),
      ),
  ];
}
