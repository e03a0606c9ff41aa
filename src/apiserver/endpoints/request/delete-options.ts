import { refusingMalformed } from '../../../machinery/codec/document.js';
import { Shape } from '../../../machinery/codec/schema-decoder.js';
import { fieldError, type FieldError, refuseInvalidOptions } from '../../../machinery/errors/field-errors.js';
import { badRequest } from '../../../machinery/errors/status.js';
import { metaDefinitions } from '../../../machinery/meta/generated/schemas.js';
import type { DeleteOptions } from '../../../machinery/meta/types.js';
import { metaMessage } from '../../../machinery/protobuf/meta-messages.js';
import { META_PREFIX } from '../../../machinery/scheme/schema.js';
import { atOnce } from '../../../machinery/steps.js';
import type { Exchange } from '../exchange.js';
import { bodyParsers, byContentType } from './body.js';
import { booleanParameter, integerParameter } from './query.js';
import { readOptionsBody } from './upload.js';
import { validateDryRun } from './write-options.js';

const UNSAFE = 'ignoreStoreReadErrorWithClusterBreakingPotential';
const POLICIES = ['Foreground', 'Background', 'Orphan'];
export const DELETE_OPTIONS_PARSERS = bodyParsers(metaMessage('DeleteOptions'));
const shape = new Shape<DeleteOptions>({ root: `${META_PREFIX}DeleteOptions`, definitions: metaDefinitions });

/** From the body if there is one, else from the query. As in Kubernetes, the two are never merged. */
export async function readDeleteOptions(exchange: Exchange): Promise<DeleteOptions> {
  const body = await readOptionsBody(exchange);
  const options = body.length > 0 ? fromBody(exchange, body) : fromQuery(exchange.info.query);
  if (body.length > 0)
    exchange.recorder?.requestObject({ ...options, kind: 'DeleteOptions', apiVersion: 'meta.k8s.io/v1' });
  refuseInvalidOptions('DeleteOptions', [
    ...validatePolicy(options),
    ...validateUnsafe(options, exchange.info),
    ...validateDryRun(options.dryRun ?? []),
  ]);
  return options;
}

function fromBody(exchange: Exchange, body: Buffer): DeleteOptions {
  const parse = byContentType(exchange, DELETE_OPTIONS_PARSERS);
  const undecodable = (why: string) => badRequest(`the body cannot be handled as DeleteOptions: ${why}`);
  const options = refusingMalformed(() => shape.read(atOnce(parse(body)).value ?? {}).value, undecodable);
  if (options.kind && options.kind !== 'DeleteOptions')
    throw undecodable(`its kind is ${JSON.stringify(options.kind)}`);
  return options;
}

function fromQuery(query: URLSearchParams): DeleteOptions {
  const uid = query.get('uid') ?? undefined;
  const resourceVersion = query.get('resourceVersion') ?? undefined;
  return {
    gracePeriodSeconds: integerParameter(query, 'gracePeriodSeconds'),
    preconditions: (uid ?? resourceVersion) === undefined ? undefined : { uid, resourceVersion },
    orphanDependents: booleanParameter(query, 'orphanDependents'),
    propagationPolicy: query.get('propagationPolicy') ?? undefined,
    [UNSAFE]: booleanParameter(query, UNSAFE),
    dryRun: query.has('dryRun') ? query.getAll('dryRun') : undefined,
  };
}

function validatePolicy({ propagationPolicy: policy, orphanDependents }: DeleteOptions): FieldError[] {
  if (policy === undefined) return [];
  const field = 'propagationPolicy';
  return [
    ...(orphanDependents === undefined
      ? []
      : [fieldError.invalid(field, policy, 'orphanDependents and deletionPropagation cannot be both set')]),
    ...(POLICIES.includes(policy) ? [] : [fieldError.notSupported(field, policy, [...POLICIES, 'nil'])]),
  ];
}

/** Each of the others needs to read the object. */
function validateUnsafe(options: DeleteOptions, { verb }: Exchange['info']): FieldError[] {
  if (options[UNSAFE] !== true) return [];
  if (verb === 'deletecollection') return [fieldError.invalid(UNSAFE, true, 'is not allowed with DELETECOLLECTION')];
  return (['dryRun', 'propagationPolicy', 'orphanDependents', 'gracePeriodSeconds', 'preconditions'] as const)
    .filter((other) => options[other] !== undefined)
    .map((other) => fieldError.invalid(UNSAFE, true, `cannot be set together with .${other}`));
}
