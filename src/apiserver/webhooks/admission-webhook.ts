import type { LabelSelector } from '../../core/index.js';
import type { FieldError } from '../../machinery/errors/field-errors.js';
import type { VersionedObject } from '../../machinery/meta/types.js';
import type { ObjectType } from '../../machinery/scheme/object-type.js';
import type { UserInfo } from '../../machinery/user-info.js';
import { checkDnsSubdomain } from '../../machinery/validation/names.js';
import type { ServerContext } from '../registry/server-context.js';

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
  /** Those whose writes it sees as well, such as `status`. They must hold the same kind. */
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

export type AdmissionWebhook = { readonly objectType: ObjectType } & (
  | { readonly type: 'mutating'; readonly hook: Mutating<VersionedObject> }
  | { readonly type: 'validating'; readonly hook: Validating<VersionedObject> }
);

/** A node cannot join without writing these, and no namespace selector applies to them. */
const NEEDED_BY_NODES = ['v1 nodes', 'storage.k8s.io/v1 csinodes', 'certificates.k8s.io/v1 certificatesigningrequests'];
/** Their reviews hold a Scale, an Eviction or the like. Each would be a failed call, which blocks the write. */
const OF_ANOTHER_KIND = ['*', 'scale', 'binding', 'eviction', 'token'];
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
  objectType: ObjectType<T>,
  hook: Mutating<T>,
): AdmissionWebhook {
  check(objectType, hook, hook.operations?.includes('DELETE') ? ['a delete has no object to change'] : []);
  return { type: 'mutating', objectType, hook };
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
  objectType: ObjectType<T>,
  hook: Validating<T>,
): AdmissionWebhook {
  check(objectType, hook, []);
  return { type: 'validating', objectType, hook };
}

function check({ apiVersion, kind, plural }: ObjectType, settings: WebhookSettings, problems: readonly string[]): void {
  const { name, failurePolicy, subresources = [] } = settings;
  const canLockOut = failurePolicy === undefined && NEEDED_BY_NODES.includes(`${apiVersion} ${plural}`);
  const [problem] = [
    ...(name.split('.').length < 3
      ? ['its name must have two dots, as in images.example.com']
      : checkDnsSubdomain(name)),
    ...(canLockOut
      ? ['it must state a failurePolicy: under Fail, no node could join while its own pods are down']
      : []),
    ...subresources
      .filter((each) => [...OF_ANOTHER_KIND, ...CONNECTIONS].includes(each))
      .map((each) => `the reviews of ${plural}/${each} hold another kind than ${kind}`),
    ...problems,
  ];
  if (problem !== undefined) throw new Error(`the webhook ${JSON.stringify(name)} is invalid: ${problem}`);
}
