import { stringAt } from '../../../client/fields.js';
import { valueAt } from '../../../machinery/json.js';
import type { Kind, KindVersion } from '../../../machinery/scheme/kind.js';
import type { AdmissionRequest } from '../../registry/admission.js';
import {
  matchesSelectors,
  matchRules,
  mayName,
  parseLabelSelectorObject,
  parseRules,
  type MatchPolicy,
  type Rule,
  type Selectors,
} from '../matching/match-resources.js';
import type { PluginContext } from '../standard-plugin.js';

/** A policy's `matchConstraints`, or a binding's `matchResources`. */
export interface Match extends Selectors {
  /** Empty for every resource. */
  readonly rules: readonly Rule[];
  readonly excludes: readonly Rule[];
  readonly matchPolicy: MatchPolicy;
}

export const parseMatch = (value: unknown): Match => ({
  rules: parseRules(valueAt(value, ['resourceRules'])),
  excludes: parseRules(valueAt(value, ['excludeResourceRules'])),
  matchPolicy: stringAt(value, 'matchPolicy') === 'Exact' ? 'Exact' : 'Equivalent',
  namespaceSelector: parseLabelSelectorObject(valueAt(value, ['namespaceSelector'])),
  objectSelector: parseLabelSelectorObject(valueAt(value, ['objectSelector'])),
});

/** The version in which to show the object, or undefined if the write does not match. */
export async function matchedVersion(
  match: Match,
  request: AdmissionRequest,
  namespaces: PluginContext['namespaces'],
): Promise<KindVersion | undefined> {
  const { rules, excludes, matchPolicy } = match;
  if (matchRules(excludes, matchPolicy, request)) return undefined;
  const version = rules.length === 0 ? request.version : matchRules(rules, matchPolicy, request);
  return version && (await matchesSelectors(match, request, namespaces)) ? version : undefined;
}

/** Whether some write of these kinds could match. */
export const mayMatch = ({ rules }: Match, kinds: readonly Kind[]): boolean =>
  rules.length === 0 || kinds.some((kind) => mayName(rules, kind));
