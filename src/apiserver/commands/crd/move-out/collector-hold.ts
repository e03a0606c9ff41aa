import { ApiError } from '../../../../client/api-error.js';
import { FOREGROUND_FINALIZER, ORPHAN_FINALIZER } from '../../../../machinery/meta/metadata.js';
import { apiServicePath } from '../../../move/api-services.js';
import { apply, remove, retrying, send } from '../../../move/calls.js';
import { moveNameOf } from '../../../move/move.js';
import { SPARE_VERSION } from '../../../move/spare-version.js';
import { ADMISSION_GROUP } from '../admission.js';
import type { Session } from '../session.js';

// From the switch until their repair, a group's owner references name UIDs that no object has. An admission policy
// keeps the garbage collector from acting on them. It tries again after each refusal, so its work is only put off.

const API_VERSION = `${ADMISSION_GROUP}/v1`;
/** As the field manager of a dry run, it draws the policy's refusal. */
const PROBE = 'crd-move-probe';
/** For kube-apiserver to enforce a new policy. A second is usual. */
const POLICY_PATIENCE_MS = 30_000;

const nameFor = (group: string): string => `collector.${moveNameOf(group)}`;
const pathOf = (plural: string, group: string): string => `/apis/${API_VERSION}/${plural}/${nameFor(group)}`;

/** Resolves once the policy is in force. */
export async function holdCollector(session: Session): Promise<void> {
  const { group } = session;
  const common = { apiVersion: API_VERSION, metadata: { name: nameFor(group) } };
  await apply(session, pathOf('validatingadmissionpolicies', group), {
    ...common,
    kind: 'ValidatingAdmissionPolicy',
    spec: policySpec(group),
  });
  await apply(session, pathOf('validatingadmissionpolicybindings', group), {
    ...common,
    kind: 'ValidatingAdmissionPolicyBinding',
    spec: { policyName: nameFor(group), validationActions: ['Deny'] },
  });
  async function confirm(): Promise<void> {
    if (await isHeld(session, apiServicePath(moveNameOf(group), 'v1'))) return;
    throw new Error('the cluster does not enforce admission policies, so its garbage collector cannot be held back');
  }
  await retrying(confirm, { forMs: POLICY_PATIENCE_MS });
}

/** Whether the server of the object at `path` enforces the policy. It asks with a patch that changes nothing. */
export async function isHeld(session: Session, path: string): Promise<boolean> {
  try {
    await send(session, { method: 'PATCH', path, query: { dryRun: 'All', fieldManager: PROBE }, body: {} });
    return false;
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    return error.explanation.includes(`'${nameFor(session.group)}'`);
  }
}

export async function releaseCollector(session: Session): Promise<void> {
  for (const plural of ['validatingadmissionpolicybindings', 'validatingadmissionpolicies']) {
    await remove(session, pathOf(plural, session.group));
  }
}

/** The group is a DNS name, which needs no escaping. */
function policySpec(group: string): object {
  const metadata = (object: string, field: string) =>
    `(${object} != null && has(${object}.metadata) && has(${object}.metadata.${field}) ? ${object}.metadata.${field} : [])`;
  const option = (name: string) => `(has(request.options) && has(request.options.${name}))`;
  const owners = `${metadata('oldObject', 'ownerReferences')}.filter(owner, owner.apiVersion.startsWith('${group}/'))`;
  const isUpdate = `request.operation == 'UPDATE'`;
  const isInGroup = `request.resource.group == '${group}'`;
  const refusals = [
    // The collector's account differs among clusters, but its deletes always name a UID and a propagation policy.
    `!(${isUpdate}) && ${option('preconditions')} && ${option('propagationPolicy')} && size(${owners}) > 0`,
    // It drops the reference to an absent owner if the dependent has another.
    `${isUpdate} && ${owners}.exists(owner, !${metadata('object', 'ownerReferences')}.exists(kept,
      kept.kind == owner.kind && kept.name == owner.name))`,
    // It would find that a new UID has no dependents to orphan or to wait for.
    `${isUpdate} && ${isInGroup} && ['${ORPHAN_FINALIZER}', '${FOREGROUND_FINALIZER}'].exists(finalizer,
      finalizer in ${metadata('oldObject', 'finalizers')} && !(finalizer in ${metadata('object', 'finalizers')}))`,
    `${option('fieldManager')} && request.options.fieldManager == '${PROBE}'`,
  ];
  const message = `${group} is moving to etcd, and its garbage collection waits until "crd move-out" has finished`;
  return {
    matchConstraints: {
      resourceRules: [{ apiGroups: ['*'], apiVersions: ['*'], resources: ['*'], operations: ['UPDATE', 'DELETE'] }],
    },
    matchConditions: [
      { name: 'not-a-copy', expression: `!(${isInGroup} && request.resource.version == '${SPARE_VERSION}')` },
    ],
    validations: refusals.map((refusal) => ({ expression: `!(${refusal})`, message })),
  };
}
