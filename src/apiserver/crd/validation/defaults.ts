import { pruneCustom } from '../../../machinery/codec/custom-decoder.js';
import { Malformed } from '../../../machinery/codec/document.js';
import { fieldError, type FieldError } from '../../../machinery/errors/field-errors.js';
import { cloneJson, deleteOwn } from '../../../machinery/json.js';
import { customNode } from '../../../machinery/scheme/custom-schema.js';
import type { Schema, SchemaNode } from '../../../machinery/scheme/schema.js';
import { validateEmbedded } from '../../../machinery/validation/embedded-resources.js';
import { validateValue } from '../../../machinery/validation/schema-validator.js';
import { copyObject } from '../version-schema.js';
import type { Errors } from './field-checks.js';
import { isResource, lineageOf, metaFieldAbove, placesIn, type Place } from './subschemas.js';

type RuleCheck = (node: SchemaNode, value: unknown, path: string) => FieldError[];

const INT_OR_STRING = 'x-kubernetes-int-or-string';
const RESOURCE: Schema = { type: 'object', 'x-kubernetes-embedded-resource': true };

/** A default must pass as if a client had sent it, and lose nothing to pruning. Kubernetes checks none inside a map. */
export function* validateDefault(place: Place, checkRules: RuleCheck | undefined): Errors {
  const { schema } = place;
  const [value, path] = [schema.default, `${place.path}.default`];
  if (value === undefined || lineageOf(place).some(({ via }) => via === 'additionalProperties')) return;
  const node = customNode(isResource(place) ? { ...schema, ...RESOURCE } : schema, { isResource: false });
  const field = metaFieldAbove(place);
  if (field === undefined) yield* validateIsPruned(node, value, path);

  let errors = field ? validateAsMetadata(place, field) : validateEmbedded(node, value, path);
  if (errors.length === 0) errors = validateValue(withoutIntOrString(node), value, { prefix: path });
  yield* errors.length > 0 ? errors : (checkRules?.(node, value, path) ?? []);
}

/** Kubernetes checks a default by the declared `type` alone. */
function withoutIntOrString(node: SchemaNode): SchemaNode {
  if (!node.uses(INT_OR_STRING)) return node;
  const copy = copyObject(node.schema);
  for (const { schema } of placesIn(copy, '')) deleteOwn(schema, INT_OR_STRING);
  return customNode(copy, { isResource: false });
}

function* validateIsPruned(node: SchemaNode, value: unknown, path: string): Errors {
  try {
    // Unknown fields in an embedded resource's metadata are no fault.
    const unknown = pruneCustom(node, cloneJson(value)).filter((each) => !isInMetadata(node, each));
    if (unknown.length > 0)
      yield fieldError.invalid(path, value, `must not have unknown fields: ${unknown.join(', ')}`);
  } catch (error) {
    // `validateEmbedded` reports it.
    if (!(error instanceof Malformed)) throw error;
  }
}

function isInMetadata(root: SchemaNode, path: string): boolean {
  let node: SchemaNode | undefined = root;
  for (const step of path.split(/\.|(?=\[)/)) {
    if (node?.isResource && step === 'metadata') return true;
    node = step.startsWith('[') ? node?.items : node?.declared(step);
  }
  return false;
}

/** Puts the value where it would be in a resource that has nothing else. */
function validateAsMetadata(place: Place, field: Place): FieldError[] {
  const lineage = lineageOf(place);
  const content = lineage
    .slice(0, lineage.indexOf(field))
    .reduce<unknown>(
      (inner, { via, key = '' }) => (via === 'items' ? [inner] : { [key]: inner }),
      place.schema.default,
    );
  const resource = { apiVersion: 'v1', kind: 'Example', [String(field.key)]: content };
  return validateEmbedded(customNode(RESOURCE), resource).map(({ field: where, message }) =>
    fieldError.invalid(
      `${place.path}.default`,
      place.schema.default,
      `must result in valid metadata: ${where}: ${message}`,
    ),
  );
}
