import { listAt, stringAt, stringsAt } from '../../../client/fields.js';
import { messageOf } from '../../../machinery/errors/message-of.js';
import { valueAt } from '../../../machinery/json.js';
import type { Kind } from '../../../machinery/scheme/kind.js';
import { compileMatchConditions, type MatchConditions } from '../cel/match-conditions.js';
import {
  mayName,
  parseLabelSelectorObject,
  parseRules,
  type MatchPolicy,
  type Rule,
  type Selectors,
} from '../matching/match-resources.js';
import type { RuleOrigin } from '../rule-source.js';

/** The time-out of a webhook that sets none. */
const DEFAULT_TIMEOUT_SECONDS = 10;
const DEFAULT_PORT = 443;

export interface ServiceReference {
  readonly namespace: string;
  readonly name: string;
  readonly port: number;
}

export type Target =
  | { readonly kind: 'url'; readonly url: string }
  | ({ readonly kind: 'service'; readonly path: string } & ServiceReference);

export interface Webhook extends Selectors {
  readonly name: string;
  /** The name of the configuration that lists it. */
  readonly configuration: string;
  /** Its place among all the webhooks of its type, which audit annotations give. */
  readonly index: number;
  readonly rules: readonly Rule[];
  readonly matchPolicy: MatchPolicy;
  readonly matchConditions: MatchConditions;
  readonly target: Target;
  /** In PEM. Empty for the public authorities. */
  readonly caBundle: string;
  readonly timeoutSeconds: number;
  readonly reviewVersions: readonly string[];
  readonly failsOpen: boolean;
  readonly supportsDryRun: boolean;
  readonly isReinvocable: boolean;
}

/** A Mutating- or ValidatingWebhookConfiguration. */
export type WebhookConfiguration = { readonly name: string; readonly origin: RuleOrigin } & (
  | { readonly kind: 'usable'; readonly webhooks: readonly Webhook[]; readonly listed: number }
  | { readonly kind: 'broken'; readonly why: string }
);

/**
 * Keeps only the webhooks whose rules name one of the kinds, each with its index in this configuration. What cannot be
 * read is kept as broken. Were this to throw, the informer would go on with the rules from before.
 */
export function parseConfiguration(object: unknown, origin: RuleOrigin, kinds: readonly Kind[]): WebhookConfiguration {
  const name = stringAt(object, 'metadata', 'name');
  try {
    const listed = listAt(object, 'webhooks');
    const webhooks = listed.flatMap((each, index) => {
      const rules = parseRules(valueAt(each, ['rules']));
      return kinds.some((kind) => mayName(rules, kind))
        ? [{ ...parseWebhook(each), configuration: name, index, rules }]
        : [];
    });
    return { kind: 'usable', name, origin, webhooks, listed: listed.length };
  } catch (error) {
    return { kind: 'broken', name, origin, why: messageOf(error) };
  }
}

const parseWebhook = (webhook: unknown): Omit<Webhook, 'configuration' | 'index' | 'rules'> => ({
  name: stringAt(webhook, 'name'),
  matchPolicy: stringAt(webhook, 'matchPolicy') === 'Exact' ? 'Exact' : 'Equivalent',
  namespaceSelector: parseLabelSelectorObject(valueAt(webhook, ['namespaceSelector'])),
  objectSelector: parseLabelSelectorObject(valueAt(webhook, ['objectSelector'])),
  matchConditions: compileMatchConditions(valueAt(webhook, ['matchConditions'])),
  ...parseClientConfig(valueAt(webhook, ['clientConfig'])),
  timeoutSeconds: numberAt(webhook, 'timeoutSeconds') ?? DEFAULT_TIMEOUT_SECONDS,
  reviewVersions: stringsAt(webhook, 'admissionReviewVersions'),
  failsOpen: stringAt(webhook, 'failurePolicy') === 'Ignore',
  supportsDryRun: ['None', 'NoneOnDryRun'].includes(stringAt(webhook, 'sideEffects')),
  isReinvocable: stringAt(webhook, 'reinvocationPolicy') === 'IfNeeded',
});

export const parseClientConfig = (clientConfig: unknown): Pick<Webhook, 'target' | 'caBundle'> => ({
  target: parseTarget(clientConfig),
  caBundle: Buffer.from(stringAt(clientConfig, 'caBundle'), 'base64').toString(),
});

function parseTarget(clientConfig: unknown): Target {
  const service = valueAt(clientConfig, ['service']);
  if (!service) return { kind: 'url', url: stringAt(clientConfig, 'url') };
  return {
    kind: 'service',
    namespace: stringAt(service, 'namespace'),
    name: stringAt(service, 'name'),
    port: numberAt(service, 'port') ?? DEFAULT_PORT,
    path: stringAt(service, 'path'),
  };
}

function numberAt(value: unknown, key: string): number | undefined {
  const found = valueAt(value, [key]) ?? undefined;
  if (found !== undefined && typeof found !== 'number') throw new Error(`${key} is not a number`);
  return found;
}
