import { Malformed } from '../codec/document.js';
import { readMetadata } from '../codec/metadata-decoder.js';
import { fieldError, type FieldError, MAX_CAUSES } from '../errors/field-errors.js';
import { cloneJson, isRecord } from '../json.js';
import type { SchemaNode } from '../scheme/schema.js';
import { eachWith, fieldPath } from '../scheme/walk.js';
import { checkDns1035Label } from './names.js';
import { validateEmbeddedMeta } from './object-meta.js';

/** Checks the type and the metadata of each value that is marked `x-kubernetes-embedded-resource`. */
export function validateEmbedded(node: SchemaNode, value: unknown, path = ''): FieldError[] {
  const errors: FieldError[] = [];
  eachWith('x-kubernetes-embedded-resource', node, value, path, (_node, resource, at) => {
    if (!isRecord(resource) || errors.length >= MAX_CAUSES) return;
    const found = [
      ...validateTypeField('apiVersion', resource.apiVersion, apiVersionProblem),
      ...validateTypeField('kind', resource.kind, kindProblem),
      ...validateMetadata(resource.metadata),
    ];
    errors.push(...found.slice(0, MAX_CAUSES).map((error) => ({ ...error, field: fieldPath(at, error.field) })));
  });
  return errors;
}

function validateTypeField(field: string, value: unknown, check: (text: string) => string | undefined): FieldError[] {
  if (value === undefined) return [fieldError.required(field)];
  const problem = typeof value !== 'string' ? 'must be a string' : value === '' ? 'must not be empty' : check(value);
  return problem === undefined ? [] : [fieldError.invalid(field, value, problem)];
}

const apiVersionProblem = (apiVersion: string): string | undefined =>
  apiVersion.indexOf('/') === apiVersion.lastIndexOf('/') ? undefined : `unexpected GroupVersion string: ${apiVersion}`;

function kindProblem(kind: string): string | undefined {
  const problems = checkDns1035Label(kind.toLowerCase());
  return problems.length === 0 ? undefined : `may have mixed case, but should otherwise match: ${problems.join(',')}`;
}

/** What an apply or a default has put there has not been decoded. */
function validateMetadata(data: unknown): FieldError[] {
  try {
    return validateEmbeddedMeta(readMetadata(cloneJson(data)).metadata);
  } catch (error) {
    if (error instanceof Malformed) return [fieldError.invalid('metadata', data, error.message)];
    throw error;
  }
}
