// A CRD's schema decides which fields are kept. It refuses no type: that is left to validation.
import { fieldError } from '../errors/field-errors.js';
import { deleteOwn, isList, isRecord } from '../json.js';
import { dropEmptyMetadata } from '../meta/metadata.js';
import { isResourceField, type SchemaNode } from '../scheme/schema.js';
import { eachWith, fieldPath } from '../scheme/walk.js';
import { formatPath, Malformed, MAX_OBJECT_DEPTH, MAX_STRICT_ERRORS, tooDeep } from './document.js';
import { readMetadata } from './metadata-decoder.js';

interface PruneOptions {
  /** For what is stored: what an embedded resource cannot hold is dropped, where a request would be refused. */
  readonly dropsInvalid?: boolean;
}

/**
 * Removes unknown fields and the nulls that are neither allowed nor defaulted, and gives embedded resources well-formed
 * metadata, all in place. Returns the paths of the unknown fields. Throws Malformed.
 */
export function pruneCustom(root: SchemaNode, data: unknown, { dropsInvalid = false }: PruneOptions = {}): string[] {
  const unknownPaths = pruneFields(root, data);
  const inMetadata: string[] = [];
  eachWith('x-kubernetes-embedded-resource', root, data, '', (_node, resource, path) => {
    if (!isRecord(resource)) return;
    if (dropsInvalid) dropInvalid(resource);
    const found = coerce(resource, path);
    if (inMetadata.length < MAX_STRICT_ERRORS) inMetadata.push(...found);
  });
  return [...unknownPaths.sort(), ...inMetadata.sort()];
}

function pruneFields(root: SchemaNode, data: unknown): string[] {
  const unknownPaths: string[] = [];
  const path: (string | number)[] = [];

  function visitBelow(step: string | number, node: SchemaNode | undefined, value: unknown, isFreeForm: boolean): void {
    if (typeof value !== 'object' || value === null) return;
    if (path.push(step) >= MAX_OBJECT_DEPTH) throw tooDeep(MAX_OBJECT_DEPTH);
    visit(node, value, isFreeForm);
    path.pop();
  }

  /** The items of a free-form list are free-form too, but a declared field is pruned by its own schema. */
  function visit(node: SchemaNode | undefined, value: unknown, inFreeForm: boolean): void {
    const isFreeForm = inFreeForm || node?.isFreeForm === true;
    if (isList(value)) value.forEach((item, index) => visitBelow(index, node?.items, item, isFreeForm));
    if (!isRecord(value)) return;
    for (const key in value) {
      const field = node?.declared(key);
      if (value[key] === null && field !== undefined && !takesNull(field)) deleteOwn(value, key);
      else if (node?.isResource && isResourceField(key)) continue;
      else if (field || node?.schema.additionalProperties !== undefined) visitBelow(key, field, value[key], false);
      else if (isFreeForm) visitBelow(key, undefined, value[key], true);
      else {
        if (unknownPaths.length < MAX_STRICT_ERRORS) unknownPaths.push(formatPath([...path, key]));
        deleteOwn(value, key);
      }
    }
  }

  visit(root, data, false);
  return unknownPaths;
}

const takesNull = ({ schema }: SchemaNode): boolean => schema.nullable === true || schema.default !== undefined;

const TYPE_FIELDS = ['apiVersion', 'kind'];

/** Returns the paths of the unknown fields in its metadata. */
function coerce(resource: Record<string, unknown>, path: string): string[] {
  for (const name of TYPE_FIELDS) {
    if (resource[name] === undefined || typeof resource[name] === 'string') continue;
    const { field, message } = fieldError.invalid(fieldPath(path, name), resource[name], 'must be a string');
    throw new Malformed(`${field}: ${message}`);
  }
  if (resource.metadata === undefined) return [];
  try {
    const { metadata, unknownPaths } = readMetadata(resource.metadata);
    const { selfLink } = metadata;
    dropEmptyMetadata(metadata);
    if (metadata.generation === 0) delete metadata.generation;
    resource.metadata = selfLink ? { ...metadata, selfLink } : metadata;
    return unknownPaths.map((unknown) => fieldPath(path, unknown));
  } catch (error) {
    throw error instanceof Malformed ? new Malformed(fieldPath(path, error.message)) : error;
  }
}

function dropInvalid(resource: Record<string, unknown>): void {
  for (const name of TYPE_FIELDS) if (typeof resource[name] !== 'string') deleteOwn(resource, name);
  const { metadata } = resource;
  if (!isRecord(metadata)) {
    deleteOwn(resource, 'metadata');
    return;
  }
  for (const [name, value] of Object.entries(metadata)) {
    try {
      readMetadata({ [name]: value });
    } catch (error) {
      if (!(error instanceof Malformed)) throw error;
      deleteOwn(metadata, name);
    }
  }
}
