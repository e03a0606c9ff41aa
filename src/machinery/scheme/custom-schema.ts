import { metaDefinitions } from '../meta/generated/schemas.js';
import { SchemaNode, type Schema, type SchemaDocument } from './schema.js';

/** The schema of one version of a CRD, as it was written, under its OpenAPI name. */
export const customDocument = (root: string, schema: Schema): SchemaDocument => ({
  root,
  definitions: { ...metaDefinitions, [root]: schema },
  isCustom: true,
});

/** For any part of a CRD's schema. The whole of it is a resource's. */
export const customNode = (schema: Schema, { isResource = true } = {}): SchemaNode =>
  new SchemaNode(schema, metaDefinitions, { isCustom: true, isResource });
