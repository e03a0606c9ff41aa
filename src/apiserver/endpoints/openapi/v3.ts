import { STATUS_CODES } from 'node:http';
import { mapValues } from '../../../machinery/scheme/copying.js';
import { REF_PREFIX, type Schema } from '../../../machinery/scheme/schema.js';
import type { ServedVersion } from '../catalog.js';
import { STREAM_MEDIA_TYPE } from '../verbs/stream.js';
import { definitionsOf } from './definitions.js';
import { pathItemsOf, type Operation } from './operations.js';
import type { Parameter } from './parameters.js';

export interface ApiInfo {
  readonly title: string;
  readonly version: string;
}

/** One group version as OpenAPI 3.0, which is where kubectl learns how to validate, patch and explain. */
export const openApiV3 = (version: ServedVersion, info: ApiInfo) => ({
  openapi: '3.0.0',
  info,
  paths: Object.fromEntries(
    pathItemsOf(version).map(({ path, parameters, operations }) => [
      path,
      {
        parameters: parameters.map(parameter),
        ...Object.fromEntries(operations.map((each) => [each.method, operation(each)])),
      },
    ]),
  ),
  components: { schemas: mapValues(definitionsOf([version], 3), convert) },
});

const reference = (name: string) => ({ $ref: `#/components/schemas/${name}` });

const content = (mediaTypes: readonly string[], type: string) =>
  Object.fromEntries(mediaTypes.map((mediaType) => [mediaType, { schema: reference(type) }]));

const TEXT_CONTENT = { [STREAM_MEDIA_TYPE]: { schema: { type: 'string' } } };

// Written out in each operation: kubectl does not follow a reference to find `fieldValidation`.
const parameter = ({ type, minimum, maximum, ...rest }: Parameter) => ({
  ...rest,
  ...(rest.in === 'path' && { required: true }),
  schema: { type, minimum, maximum },
});

function operation({ common, query, body, reply, codes, produces }: Operation): object {
  const replies = reply === undefined ? TEXT_CONTENT : content(produces, reply);
  return {
    ...common,
    parameters: query.map(parameter),
    ...(body && { requestBody: { content: content(body.mediaTypes, body.type), required: body.required } }),
    responses: Object.fromEntries(codes.map((code) => [code, { description: STATUS_CODES[code], content: replies }])),
  };
}

function convert({ $ref, properties, items, additionalProperties: values, ...rest }: Schema): object {
  if ($ref !== undefined) {
    const target = reference($ref.slice(REF_PREFIX.length));
    // OpenAPI 3.0 ignores whatever stands beside a reference.
    return Object.keys(rest).length === 0 ? target : { ...rest, allOf: [target, ...(rest.allOf ?? [])] };
  }
  return {
    ...rest,
    ...(properties && { properties: mapValues(properties, convert) }),
    ...(items && { items: convert(items) }),
    additionalProperties: typeof values === 'object' ? convert(values) : values,
  };
}
