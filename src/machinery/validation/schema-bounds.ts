import { type FieldError, MAX_CAUSES } from '../errors/field-errors.js';
import { DEFAULT_MAX_OBJECT_BYTES } from '../object-size.js';
import type { SchemaNode } from '../scheme/schema.js';
import { validateCustomResource } from './custom-resource.js';
import { validateEmbedded } from './embedded-resources.js';
import { validateValue } from './schema-validator.js';
import { validateDepth } from './size.js';

/**
 * Checks an object against its schema: types, depth, required fields, bounds, enums and list keys. Metadata has
 * rules of its own. What an update leaves as it was is not checked again, so that an object stored under looser
 * bounds can still be labelled, or lose its finalizer.
 */
export function validateBounds(
  root: SchemaNode,
  object: object,
  old: object | undefined,
  maxObjectBytes = DEFAULT_MAX_OBJECT_BYTES,
): FieldError[] {
  return [
    ...validateDepth(object, old, maxObjectBytes),
    ...(root.isCustom
      ? validateCustomResource({ root, scale: undefined, object, old, isOfStatus: false })
      : [...validateValue(root, object, { old }), ...validateEmbedded(root, object)]),
  ];
}

/** Validation stops at MAX_CAUSES, and then says nothing about the rest of the object. */
export const mayLackRequiredFields = (errors: readonly FieldError[]): boolean =>
  errors.length >= MAX_CAUSES || errors.some(({ reason }) => reason === 'FieldValueRequired');

/** The paths of the required fields that a stored object lacks. */
export const missingFields = (root: SchemaNode, object: object): string[] =>
  validateValue(root, object, { old: undefined })
    .filter(({ reason }) => reason === 'FieldValueRequired')
    .map(({ field }) => field);
