import { forbidden } from '../../../machinery/errors/status.js';
import type { KindVersion } from '../../../machinery/scheme/kind.js';
import type { AdmissionRequest } from '../../registry/admission.js';
import { matchesSelectors, matchRules } from '../matching/match-resources.js';
import type { PluginContext } from '../standard-plugin.js';
import type { Webhook } from './configuration.js';

/** The version in which a webhook is to see this write, or undefined if it is not to be called. */
export async function versionFor(
  webhook: Webhook,
  request: AdmissionRequest,
  context: PluginContext,
): Promise<KindVersion | undefined> {
  const version = matchRules(webhook.rules, webhook.matchPolicy, request);
  if (!version || !(await matchesSelectors(webhook, request, context.namespaces))) return undefined;
  const outcome = await webhook.matchConditions.evaluate(request, version, context);
  if (outcome.kind === 'error' && !webhook.failsOpen) throw forbidden(request.kind, request.name, outcome.message);
  return outcome.kind === 'match' ? version : undefined;
}
