import { STATUS_CODES } from 'node:http';
import { mapValues } from '../../../machinery/scheme/copying.js';
import { REF_PREFIX, type Schema } from '../../../machinery/scheme/schema.js';
import type { ServedVersion } from '../catalog.js';
import { STREAM_MEDIA_TYPE } from '../verbs/stream.js';
import { definitionsOf } from './definitions.js';
import { pathItemsOf, type Operation } from './operations.js';
import type { Parameter } from './parameters.js';
import type { ApiInfo } from './v3.js';

/**
 * All versions as Swagger 2.0. The aggregator merges it into the whole cluster's document, where a keyword from a
 * later OpenAPI or a dangling reference would break other people's commands.
 */
export const openApiV2 = (versions: readonly ServedVersion[], info: ApiInfo) => ({
  swagger: '2.0',
  info,
  paths: Object.fromEntries(
    versions.flatMap(pathItemsOf).map(({ path, parameters, operations }) => [
      path,
      {
        parameters: parameters.map(parameter),
        ...Object.fromEntries(operations.map((each) => [each.method, operation(each)])),
      },
    ]),
  ),
  definitions: mapValues(definitionsOf(versions, 2), convert),
});

const reference = (name: string) => ({ $ref: REF_PREFIX + name });

const parameter = (each: Parameter) => ({ ...each, ...(each.in === 'path' && { required: true }) });

const operation = ({ common, query, body, reply, codes, produces }: Operation): object => ({
  ...common,
  schemes: ['https'],
  ...(body && { consumes: body.mediaTypes }),
  produces: reply === undefined ? [STREAM_MEDIA_TYPE] : produces,
  parameters: [
    ...(body ? [{ name: 'body', in: 'body', required: body.required, schema: reference(body.type) }] : []),
    ...query.map(parameter),
  ],
  responses: Object.fromEntries(
    codes.map((code) => [
      code,
      { description: STATUS_CODES[code], schema: reply === undefined ? { type: 'string' } : reference(reply) },
    ]),
  ),
});

function convert({ type, properties, items, additionalProperties: values, ...others }: Schema): object {
  // Swagger has no junctors.
  const { allOf: _allOf, anyOf: _anyOf, oneOf: _oneOf, not: _not, ...rest } = others;
  // Told that a free-form value is an object, kubectl refuses a null in it. A CRD's v2 schema says nothing either.
  if (rest['x-kubernetes-preserve-unknown-fields']) return rest;
  return {
    ...(type && { type }),
    ...rest,
    ...(properties && { properties: mapValues(properties, convert) }),
    ...(items && { items: convert(items) }),
    additionalProperties: typeof values === 'object' ? convert(values) : values,
  };
}
