import { quote } from '../errors/field-errors.js';
import { deleteOwn, isList, isRecord, setOwn } from '../json.js';
import type { SchemaNode } from '../scheme/schema-node.js';
import { formatPath, MAX_BODY_DEPTH, MAX_COMPLAINTS, MAX_OBJECT_DEPTH, tooDeep } from './document.js';

/**
 * Removes unknown fields and nulls, in place, and returns a complaint for each unknown field. A null is how YAML
 * spells an empty block, and means the same as leaving the field out.
 */
export function prune(root: SchemaNode, data: unknown): string[] {
  const complaints: string[] = [];
  const path: (string | number)[] = [];

  /** With no node, the value is free-form or of the wrong type, and only its depth matters here. */
  function visit(node: SchemaNode | undefined, value: unknown, step: string | number): void {
    if (typeof value !== 'object' || value === null) return;
    path.push(step);
    const maxDepth = path[0] === 'metadata' ? MAX_BODY_DEPTH : MAX_OBJECT_DEPTH;
    if (path.length >= maxDepth) throw tooDeep(maxDepth);
    if (isList(value)) value.forEach((item, index) => visit(node?.items, item, index));
    else if (isRecord(value)) visitFields(node, value);
    path.pop();
  }

  function visitFields(node: SchemaNode | undefined, record: Record<string, unknown>): void {
    const isTyped = node?.schema.type === 'object' && !node.isFreeForm;
    for (const [key, value] of Object.entries(record)) {
      const child = node?.child(key);
      if (isTyped && child === undefined) {
        if (complaints.length < MAX_COMPLAINTS) complaints.push(`unknown field ${quote(formatPath([...path, key]))}`);
        deleteOwn(record, key);
      } else if (isTyped && value === null && !takesAnyValue(child)) {
        // A label with no value is a label with an empty one.
        if (node.schema.additionalProperties?.type === 'string') setOwn(record, key, '');
        else deleteOwn(record, key);
      } else {
        visit(child, value, key);
      }
    }
  }

  if (isRecord(data)) visitFields(root, data);
  return complaints;
}

const takesAnyValue = (node: SchemaNode | undefined): boolean =>
  node?.isFreeForm === true && node.schema.type === undefined;
