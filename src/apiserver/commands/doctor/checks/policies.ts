import { listAt, stringAt } from '../../../../client/fields.js';
import { messageOf } from '../../../../machinery/errors/message-of.js';
import { valueAt } from '../../../../machinery/json.js';
import { findGap, type Expression } from '../../../admission/cel/expression.js';
import { parseConditions } from '../../../admission/cel/match-conditions.js';
import { readsUid } from '../../../admission/cel/references.js';
import { UID_CURE, UID_GAP } from '../../../admission/cel/user-uid.js';
import { mayName, parseRules } from '../../../admission/matching/match-resources.js';
import { discover } from '../../../admission/policies/discover.js';
import { MUTATING, MUTATING_VERSIONS } from '../../../admission/policies/mutating/spec.js';
import { needFor } from '../../../admission/policies/params/selection.js';
import {
  ADMISSION_GROUP,
  bindPolicies,
  isUnreadable,
  parseBinding,
  parsePolicy,
  type Binding,
  type ParamKind,
  type PolicyType,
} from '../../../admission/policies/policy.js';
import { VALIDATING } from '../../../admission/policies/validating/spec.js';
import { AUTHENTICATION_CONFIG_PATH, parseAuthenticationConfig } from '../../../cluster/authentication-config.js';
import { grantOf } from '../../../cluster/grant.js';
import { fault, ok, orElse, type Finding } from '../finding.js';
import type { Installation } from '../installation.js';
import { isEnabled, lackOf, unmetPart } from './permissions.js';

const REFUSES = 'refuses the writes that it matches';
const REWRITE = "rewrite it, leave this API's resources out of its rules, or upgrade the server";

/** Finds the cluster's policies and webhook conditions that are about this API and that the server cannot evaluate. */
export async function checkPolicies(installation: Installation): Promise<Finding[]> {
  const workload = await installation.workload();
  const checks = {
    MutatingAdmissionPolicy: () => policyFaults(MUTATING, MUTATING_VERSIONS, installation),
    MutatingAdmissionWebhook: () => webhookFaults('MutatingWebhookConfiguration', installation),
    ValidatingAdmissionPolicy: () => policyFaults(VALIDATING, ['v1'], installation),
    ValidatingAdmissionWebhook: () => webhookFaults('ValidatingWebhookConfiguration', installation),
  };
  const faults: Finding[] = [];
  for (const [plugin, check] of Object.entries(checks))
    if (isEnabled(plugin, workload)) faults.push(...(await check()));
  return orElse(faults, ok('the server can evaluate every policy and webhook condition that is about this API'));
}

const itemsOf = async (installation: Installation, version: string, plural: string): Promise<unknown[]> =>
  listAt(await installation.get(`/apis/${ADMISSION_GROUP}/${version}/${plural}`), 'items');

const unreadable = (who: string, problem: string): Finding =>
  fault(`${who} ${REFUSES}, since the server cannot read it: ${problem}`, REWRITE);

async function policyFaults<Spec>(
  type: PolicyType<Spec>,
  versions: readonly string[],
  installation: Installation,
): Promise<Finding[]> {
  const apiVersions = versions.map((version) => `${ADMISSION_GROUP}/${version}`);
  const served = await discover(installation.client, { kind: type.kind, apiVersions });
  if (!served) return [];
  const scope = { kinds: installation.kinds, origin: 'cluster' } as const;
  const bound = bindPolicies(
    (await itemsOf(installation, served.version, type.policies)).map((object) => parsePolicy(type, object, scope)),
    (await itemsOf(installation, served.version, type.bindings)).map((object) => parseBinding(object, scope)),
  );
  const faults: Finding[] = [];
  for (const { name, spec, bindings } of bound) {
    const who = `${type.kind} ${name}`;
    for (const binding of bindings) {
      if (isUnreadable(binding.spec))
        faults.push(unreadable(`${type.kind}Binding ${binding.name}`, binding.spec.problem));
    }
    if (isUnreadable(spec)) faults.push(unreadable(who, spec.problem));
    else {
      const expressions = [...spec.conditions, ...spec.variables.values(), ...type.expressionsOf(spec)];
      faults.push(...(await gapFaults(who, expressions, installation)));
      if (spec.paramKind) faults.push(...(await paramFaults({ who, kind: spec.paramKind, bindings }, installation)));
    }
  }
  return faults;
}

async function gapFaults(
  who: string,
  expressions: readonly Expression[],
  installation: Installation,
): Promise<Finding[]> {
  const gaps = await Promise.all(expressions.map(({ source }) => findGap(source)));
  const faults = [...new Set(gaps)].flatMap((gap) =>
    gap === undefined ? [] : fault(`${who} has an expression that the server cannot evaluate: ${gap}`, REWRITE),
  );
  if (
    (await readsUid(expressions.filter((_, index) => gaps[index] === undefined))) &&
    !(await forwardsUids(installation))
  )
    faults.push(fault(`${who} ${REFUSES}, since it reads request.userInfo.uid, and ${UID_GAP}`, UID_CURE));
  return faults;
}

const forwardsUids = async (installation: Installation): Promise<boolean> =>
  parseAuthenticationConfig(await installation.get(AUTHENTICATION_CONFIG_PATH)).headers.uid.length > 0;

async function paramFaults(
  { who, kind: { apiVersion, kind }, bindings }: { who: string; kind: ParamKind; bindings: readonly Binding[] },
  installation: Installation,
): Promise<Finding[]> {
  const resource = await discover(installation.client, { kind, apiVersions: [apiVersion] });
  if (!resource) {
    const summary = `${who} takes params of the kind ${kind} in ${apiVersion}, which the cluster does not serve`;
    return [fault(summary, 'install that kind, or correct the paramKind')];
  }
  const workload = await installation.workload();
  const faults = new Map<string, Finding>();
  for (const { spec } of bindings) {
    if (isUnreadable(spec) || !spec.paramRef) continue;
    const unmet = await unmetPart(needFor(resource, spec.paramRef), installation);
    if (!unmet) continue;
    const summary = `${who} cannot have its params, since ${lackOf(unmet, workload)}`;
    faults.set(summary, fault(summary, `run: ${grantOf(unmet, workload)}`));
  }
  return [...faults.values()];
}

async function webhookFaults(kind: string, installation: Installation): Promise<Finding[]> {
  const faults: Finding[] = [];
  for (const configuration of await itemsOf(installation, 'v1', `${kind.toLowerCase()}s`)) {
    for (const webhook of listAt(configuration, 'webhooks')) {
      const who = `the webhook ${stringAt(webhook, 'name')} of ${kind} ${stringAt(configuration, 'metadata', 'name')}`;
      let conditions: Expression[] = [];
      try {
        const rules = parseRules(valueAt(webhook, ['rules']));
        if (!installation.kinds.some((each) => mayName(rules, each))) continue;
        conditions = parseConditions(valueAt(webhook, ['matchConditions']));
      } catch (error) {
        faults.push(unreadable(who, messageOf(error)));
      }
      faults.push(...(await gapFaults(who, conditions, installation)));
    }
  }
  return faults;
}
