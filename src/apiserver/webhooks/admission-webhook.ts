import type { LabelSelector } from '../../core/index.js';
import type { FieldError } from '../../machinery/errors/field-errors.js';
import type { VersionedObject } from '../../machinery/meta/types.js';
import type { ObjectType } from '../../machinery/scheme/object-type.js';
import type { UserInfo } from '../../machinery/user-info.js';
import { checkDnsSubdomain } from '../../machinery/validation/names.js';
import type { ServerContext } from '../registry/server-context.js';
import { OF_ANOTHER_KIND, type SubresourceType } from './subresource-type.js';

export type Operation = 'CREATE' | 'UPDATE' | 'DELETE';

/** What an admission webhook knows about the write in hand. */
export interface AdmissionWebhookContext<T extends VersionedObject> extends ServerContext {
  readonly operation: Operation;
  /** The stored object, or undefined on a create. */
  readonly old: T | undefined;
  /** Empty for a cluster-scoped kind. */
  readonly namespace: string;
  /** Empty for the object itself. */
  readonly subresource: string;
  readonly user: UserInfo;
  /** If true, nothing will be stored, and the webhook must change nothing outside the object. */
  readonly dryRun: boolean;
  /** Aborts when kube-apiserver no longer waits. */
  readonly signal: AbortSignal;
  /** Sends the client a Warning header. */
  readonly warn: (message: string) => void;
  /** The 403 to throw in order to turn the write down. */
  readonly refuse: (why: string) => Error;
}

/** When kube-apiserver calls a webhook. The names are those of its configuration. */
export interface WebhookSettings {
  /** With at least two dots, such as `images.example.com`. */
  readonly name: string;
  /** By default creates and updates. */
  readonly operations?: readonly Operation[];
  /** Those whose writes it sees as well, such as `status`. For one that holds another kind, see `subresourceOf`. */
  readonly subresources?: readonly string[];
  /** `Fail` by default. */
  readonly failurePolicy?: 'Fail' | 'Ignore';
  /** From 1 to 30, and 10 by default. */
  readonly timeoutSeconds?: number;
  /** `None` by default. */
  readonly sideEffects?: 'None' | 'NoneOnDryRun';
  /** The webhook's own namespace, `kube-system` and `kube-node-lease` are left out in any case. */
  readonly namespaceSelector?: LabelSelector;
  readonly objectSelector?: LabelSelector;
  readonly matchConditions?: readonly { readonly name: string; readonly expression: string }[];
}

interface Mutating<T extends VersionedObject> extends WebhookSettings {
  /** With `IfNeeded`, it is called again if a later webhook changes the object. */
  readonly reinvocationPolicy?: 'Never' | 'IfNeeded';
  /** Changes the object in place. Whatever it leaves alone stays as it is, fields that the type lacks too. */
  mutate(object: T, context: AdmissionWebhookContext<T>): void | Promise<void>;
}

interface Validating<T extends VersionedObject> extends WebhookSettings {
  /** Returns field errors, if there are any. On a delete it gets the stored object. */
  validate(object: T, context: AdmissionWebhookContext<T>): Verdict | Promise<Verdict>;
}

// eslint-disable-next-line @typescript-eslint/no-invalid-void-type -- one that only throws needs no return
type Verdict = readonly FieldError[] | void;

/** The writes that a webhook is asked about. */
interface Subject {
  readonly objectType: ObjectType;
  /** What the reviews hold. For a subresource it may be another kind. */
  readonly body: Pick<ObjectType, 'apiVersion' | 'kind'>;
  readonly resources: readonly string[];
  readonly operations: readonly Operation[];
}

export type AdmissionWebhook = Subject &
  (
    | { readonly type: 'mutating'; readonly hook: Mutating<VersionedObject> }
    | { readonly type: 'validating'; readonly hook: Validating<VersionedObject> }
  );

/** A node cannot join without writing these, and no namespace selector applies to them. */
const NEEDED_BY_NODES = ['v1 nodes', 'storage.k8s.io/v1 csinodes', 'certificates.k8s.io/v1 certificatesigningrequests'];
/** These are asked about with the operation CONNECT alone, so the webhook would never be called. */
const CONNECTIONS = ['attach', 'exec', 'portforward', 'proxy'];

/**
 * Declares a webhook that changes objects of any kind before they are stored. The library makes the JSON patch.
 *
 * @example
 * ```ts
 * import { defineMutatingWebhook, runCommandLine } from 'pizza-apiserver';
 * import { Pod } from 'pizza-apiserver/core';
 *
 * const noTokens = defineMutatingWebhook(Pod, {
 *   name: 'tokens.example.com',
 *   operations: ['CREATE'],
 *   mutate({ spec }) {
 *     if (spec) spec.automountServiceAccountToken ??= false;
 *   },
 * });
 * await runCommandLine({ name: 'house-rules', version: '0.1.0', resources: [], webhooks: [noTokens] });
 * ```
 */
export function defineMutatingWebhook<T extends VersionedObject>(
  type: ObjectType<T> | SubresourceType<T>,
  hook: Mutating<T>,
): AdmissionWebhook {
  check(type, hook, hook.operations?.includes('DELETE') ? ['a delete has no object to change'] : []);
  return { type: 'mutating', ...subjectOf(type, hook), hook };
}

/**
 * Declares a webhook that may refuse writes to objects of any kind.
 *
 * @example
 * ```ts
 * import { defineValidatingWebhook } from 'pizza-apiserver';
 * import { ConfigMap } from 'pizza-apiserver/core';
 *
 * export const keep = defineValidatingWebhook(ConfigMap, {
 *   name: 'keep.example.com',
 *   operations: ['DELETE'],
 *   validate({ metadata }, { refuse }) {
 *     if (metadata.labels?.keep === 'true') throw refuse('remove its label "keep" first');
 *   },
 * });
 * ```
 */
export function defineValidatingWebhook<T extends VersionedObject>(
  type: ObjectType<T> | SubresourceType<T>,
  hook: Validating<T>,
): AdmissionWebhook {
  check(type, hook, []);
  return { type: 'validating', ...subjectOf(type, hook), hook };
}

function subjectOf(type: ObjectType | SubresourceType, { operations, subresources = [] }: WebhookSettings): Subject {
  if (!('parent' in type)) {
    const resources = [type.plural, ...subresources.map((subresource) => `${type.plural}/${subresource}`)];
    return { objectType: type, body: type, resources, operations: operations ?? ['CREATE', 'UPDATE'] };
  }
  const { parent, subresource } = type;
  const body = OF_ANOTHER_KIND[subresource];
  // A Binding can also be posted to a resource of its own, with the same effect.
  const resources = [`${parent.plural}/${subresource}`, ...(subresource === 'binding' ? ['bindings'] : [])];
  return { objectType: parent, body, resources, operations: [body.operation] };
}

function problemsOfObject({ apiVersion, kind, plural }: ObjectType, settings: WebhookSettings): string[] {
  const { failurePolicy, subresources = [] } = settings;
  if (failurePolicy === undefined && NEEDED_BY_NODES.includes(`${apiVersion} ${plural}`)) {
    return ['it must state a failurePolicy: under Fail, no node could join while its own pods are down'];
  }
  // Each such review would be a failed call, which blocks the write.
  return subresources.flatMap((each) => {
    const problem = `the reviews of ${plural}/${each} hold another kind than ${kind}`;
    if (Object.hasOwn(OF_ANOTHER_KIND, each)) return `${problem}; add a webhook for subresourceOf(${kind}, '${each}')`;
    return each === '*' || CONNECTIONS.includes(each) ? problem : [];
  });
}

function problemsOfSubresource({ parent, subresource }: SubresourceType, settings: WebhookSettings): string[] {
  const { kind, operation } = OF_ANOTHER_KIND[subresource];
  return [
    settings.operations?.some((each) => each !== operation) && `the only operation on ${subresource} is ${operation}`,
    settings.subresources && `${subresource} has no subresources`,
    settings.objectSelector && `an objectSelector would see the ${kind}, which lacks the ${parent.kind}'s labels`,
  ].filter((problem) => typeof problem === 'string');
}

function check(type: ObjectType | SubresourceType, settings: WebhookSettings, problems: readonly string[]): void {
  const { name } = settings;
  const [problem] = [
    ...(name.split('.').length < 3
      ? ['its name must have two dots, as in images.example.com']
      : checkDnsSubdomain(name)),
    ...('parent' in type ? problemsOfSubresource(type, settings) : problemsOfObject(type, settings)),
    ...problems,
  ];
  if (problem !== undefined) throw new Error(`the webhook ${JSON.stringify(name)} is invalid: ${problem}`);
}
