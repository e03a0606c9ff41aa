import { ApiError, isNotFound } from '../../../../client/api-error.js';
import type { ClusterClient } from '../../../../client/cluster-client.js';
import { FOREGROUND_FINALIZER, ORPHAN_FINALIZER } from '../../../../machinery/meta/metadata.js';

const API_VERSION = 'admissionregistration.k8s.io/v1';
const POLICIES = `/apis/${API_VERSION}/validatingadmissionpolicies`;
const BINDINGS = `/apis/${API_VERSION}/validatingadmissionpolicybindings`;
const timeoutMs = 60_000;

/**
 * An admission policy that keeps the garbage collector from acting on a group's owner references, which name UIDs
 * that no object has from the switch until their repair. The collector tries again after each refusal, so what it
 * would rightly have done meanwhile is only put off.
 */
export class CollectorHold {
  readonly name: string;
  readonly #client: ClusterClient;
  readonly #spec: object;

  constructor(client: ClusterClient, group: string, spareVersion: string) {
    this.name = `move-out.${group}`;
    this.#client = client;
    this.#spec = policySpec(group, spareVersion);
  }

  async place(): Promise<void> {
    await this.#apply(POLICIES, 'ValidatingAdmissionPolicy', this.#spec);
    const binding = { policyName: this.name, validationActions: ['Deny'] };
    await this.#apply(BINDINGS, 'ValidatingAdmissionPolicyBinding', binding);
  }

  /** Whether the server of the object at `path` enforces the policy. It asks with a patch that changes nothing. */
  async covers(path: string): Promise<boolean> {
    try {
      const query = { dryRun: 'All', fieldManager: PROBE };
      await this.#client.send({ method: 'PATCH', path, query, body: {}, timeoutMs });
      return false;
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      return error.explanation.includes(`'${this.name}'`);
    }
  }

  async lift(): Promise<void> {
    for (const collection of [BINDINGS, POLICIES]) {
      const path = `${collection}/${this.name}`;
      await this.#client.send({ method: 'DELETE', path, timeoutMs }).catch((error: unknown) => {
        if (!isNotFound(error)) throw error;
      });
    }
  }

  #apply(collection: string, kind: string, spec: object): Promise<unknown> {
    return this.#client.send({
      method: 'PATCH',
      path: `${collection}/${this.name}`,
      query: { fieldManager: 'move-out', force: 'true' },
      contentType: 'application/apply-patch+yaml',
      body: { apiVersion: API_VERSION, kind, metadata: { name: this.name }, spec },
      timeoutMs,
    });
  }
}

const PROBE = 'move-out-probe';

/** The group and the version are DNS names, which need no escaping. */
function policySpec(group: string, spareVersion: string): object {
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
      { name: 'not-a-copy', expression: `!(${isInGroup} && request.resource.version == '${spareVersion}')` },
    ],
    validations: refusals.map((refusal) => ({ expression: `!(${refusal})`, message })),
  };
}
