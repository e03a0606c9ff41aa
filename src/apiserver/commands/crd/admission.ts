import { setTimeout as sleep } from 'node:timers/promises';
import { listAt, stringAt, stringsAt } from '../../../client/fields.js';
import { messageOf } from '../../../machinery/errors/message-of.js';
import { isRecord } from '../../../machinery/json.js';
import { apply, JSON_PATCH, remove, retrying, send } from '../../move/calls.js';
import { usernameOf } from '../../move/endpoints.js';
import type { MovingCrd } from '../../move/in/state.js';
import { SPARE_VERSION } from '../../move/spare-version.js';
import { isConflict } from '../../../client/api-error.js';
import { nameOf } from '../../cluster/objects.js';
import { say } from '../terminal.js';
import { type Session } from './session.js';

export const ADMISSION_GROUP = 'admissionregistration.k8s.io';
const ROOT = `/apis/${ADMISSION_GROUP}/v1`;
const RULE_HOLDERS = [
  'mutatingwebhookconfigurations',
  'validatingwebhookconfigurations',
  'validatingadmissionpolicies',
];

/** kube-apiserver loads changed policies once a second. */
const POLICY_DELAY_MS = 2000;
const CONFLICT_PATIENCE_MS = 5000;

const EMPTYING = ['UPDATE', 'DELETE'];

const spareNameOf = (group: string): string => `${SPARE_VERSION}.${group}`;

/** Lets only this user write through the spare version. It has no schema, and what is written there is carried over. */
export async function guardSpare(session: Session, operations = ['*']): Promise<void> {
  const { group } = session;
  const name = spareNameOf(group);
  const common = { apiVersion: `${ADMISSION_GROUP}/v1`, metadata: { name } };
  const rule = { apiGroups: [group], apiVersions: [SPARE_VERSION], resources: ['*'], operations };
  const expression = `request.userInfo.username == ${JSON.stringify(await usernameOf(session))}`;
  await apply(session, `${ROOT}/validatingadmissionpolicies/${name}`, {
    ...common,
    kind: 'ValidatingAdmissionPolicy',
    spec: {
      matchConstraints: { matchPolicy: 'Exact', resourceRules: [rule] },
      validations: [{ expression, message: `${SPARE_VERSION} is only for moving ${group}`, reason: 'Forbidden' }],
    },
  });
  await apply(session, `${ROOT}/validatingadmissionpolicybindings/${name}`, {
    ...common,
    kind: 'ValidatingAdmissionPolicyBinding',
    spec: { policyName: name, validationActions: ['Deny'] },
  });
}

export async function unguardSpare(session: Session): Promise<void> {
  for (const plural of ['validatingadmissionpolicybindings', 'validatingadmissionpolicies']) {
    await remove(session, `${ROOT}/${plural}/${spareNameOf(session.group)}`);
  }
}

/** A webhook or a policy. */
interface Hook {
  /** Of the object that holds it, and then within that. */
  readonly path: string;
  readonly pointer: string;
  readonly name: string;
  readonly rules: readonly unknown[];
  readonly conditions: readonly unknown[];
}

function hooksIn(path: string, holder: unknown): Hook[] {
  const hook = (pointer: string, name: string, body: unknown, rules: unknown[]) => {
    return { path, pointer, name, rules, conditions: listAt(body, 'matchConditions') };
  };
  const webhooks = listAt(holder, 'webhooks').map((webhook, index) =>
    hook(`/webhooks/${index}`, stringAt(webhook, 'name'), webhook, listAt(webhook, 'rules')),
  );
  const spec = isRecord(holder) ? holder.spec : undefined;
  return spec ? [hook('/spec', nameOf(holder), spec, listAt(spec, 'matchConstraints', 'resourceRules'))] : webhooks;
}

async function allHooks(session: Session): Promise<Hook[]> {
  const hooks: Hook[] = [];
  for (const plural of RULE_HOLDERS) {
    const holders = listAt(await send(session, { method: 'GET', path: `${ROOT}/${plural}` }), 'items');
    hooks.push(...holders.flatMap((holder) => hooksIn(`${ROOT}/${plural}/${nameOf(holder)}`, holder)));
  }
  return hooks.filter(({ name }) => name !== spareNameOf(session.group));
}

/** The webhooks and policies that would take the emptying of etcd for the deletion of live objects. */
export async function hooksInTheWay(
  session: Session,
  crds: readonly MovingCrd[],
  operations = EMPTYING,
): Promise<Hook[]> {
  const hasAny = (rule: unknown, field: string, wanted: readonly string[]) =>
    stringsAt(rule, field).some((value) => value === '*' || wanted.includes(value));
  const matches = (rule: unknown) =>
    hasAny(rule, 'apiGroups', [session.group]) &&
    hasAny(rule, 'operations', operations) &&
    hasAny(rule, 'resources', ['*/*', ...crds.flatMap(({ plural }) => [plural, `${plural}/*`])]);
  return (await allHooks(session)).filter(({ rules }) => rules.some(matches));
}

/** Has them pass over the spare version. One that cannot be changed is left to have its say. */
export async function exemptSpare(session: Session, crds: readonly MovingCrd[], operations = EMPTYING): Promise<void> {
  const { group, terminal } = session;
  const expression = `request.requestResource.group != '${group}' || request.requestResource.version != '${SPARE_VERSION}'`;
  const hooks = await hooksInTheWay(session, crds, operations);
  for (const hook of hooks) {
    await setExemption(session, hook, { name: conditionNameOf(group), expression }).catch((error: unknown) =>
      say(terminal.stderr, `warning: ${hook.name} will see the writes to the copies in etcd: ${messageOf(error)}`),
    );
  }
  if (hooks.length > 0) await sleep(POLICY_DELAY_MS);
}

export async function endExemptions(session: Session): Promise<void> {
  const isExempt = ({ conditions }: Hook) => conditions.some((each) => isExemption(each, session.group));
  for (const hook of (await allHooks(session)).filter(isExempt)) await setExemption(session, hook, undefined);
}

const conditionNameOf = (group: string): string => `${group}/${SPARE_VERSION}`;

const isExemption = (condition: unknown, group: string): boolean =>
  stringAt(condition, 'name') === conditionNameOf(group);

function setExemption(session: Session, { path, name }: Hook, exemption: object | undefined): Promise<void> {
  async function attempt(): Promise<void> {
    const holder = await send(session, { method: 'GET', path });
    const hook = hooksIn(path, holder).find((each) => each.name === name);
    if (hook === undefined) return;
    const others = hook.conditions.filter((each) => !isExemption(each, session.group));
    const body = [
      { op: 'replace', path: '/metadata/resourceVersion', value: stringAt(holder, 'metadata', 'resourceVersion') },
      { op: 'add', path: `${hook.pointer}/matchConditions`, value: exemption ? [...others, exemption] : others },
    ];
    await send(session, { method: 'PATCH', path, contentType: JSON_PATCH, body });
  }
  return retrying(attempt, { forMs: CONFLICT_PATIENCE_MS, isPassing: isConflict });
}
