import { EventEmitter, on } from 'node:events';
import { expect } from 'chai';
import { startAdmission } from '../../../../src/apiserver/admission/chain.js';
import { ApiError } from '../../../../src/client/api-error.js';
import { silentLogger } from '../../../../src/machinery/logger.js';
import { eventually } from '../../../../src/testing/control-plane/eventually.js';

export const API = '/apis/admissionregistration.k8s.io';

export const named = (name, fields = {}) => ({ metadata: { name, resourceVersion: '1' }, ...fields });
export const listOf = (...items) => ({ metadata: { resourceVersion: '1' }, items });
export const rule = (changes = {}) => ({
  apiGroups: ['*'],
  apiVersions: ['*'],
  operations: ['*'],
  resources: ['*/*'],
  ...changes,
});

export const servingMutatingPolicies = (version) => ({
  [`${API}/${version}`]: { resources: [{ name: 'mutatingadmissionpolicies', kind: 'MutatingAdmissionPolicy' }] },
});

/** The lists of one type's policies and bindings. `specs` has each policy's spec by name, with its binding's as `binding`. */
export function policyLists(type, specs, version = 'v1') {
  const entries = Object.entries(specs);
  const defaults = type === 'validating' ? { validationActions: ['Deny'] } : {};
  return {
    ...(type === 'mutating' && servingMutatingPolicies(version)),
    [`${API}/${version}/${type}admissionpolicies`]: listOf(
      ...entries.map(([name, { binding: _, rules = [rule()], ...spec }]) =>
        named(name, { spec: { matchConstraints: { resourceRules: rules }, ...spec } }),
      ),
    ),
    [`${API}/${version}/${type}admissionpolicybindings`]: listOf(
      ...entries.map(([name, { binding }]) => named(name, { spec: { policyName: name, ...defaults, ...binding } })),
    ),
  };
}

/**
 * A cluster that serves what a real one would refuse to store, or has switched off. `answers` has, by path, a body, an
 * error code or a function of the query. `watches` takes an event under the path that it is for.
 */
export function ruleCluster(answers) {
  const [watches, calls, loggedErrors, observed] = [new EventEmitter().setMaxListeners(0), [], [], []];
  const client = {
    async send({ path, query }) {
      calls.push(path);
      const answer =
        answers[path] ?? (/^\/apis\/admission.*\/v1\/(?:\w+webhook|validating)/.test(path) ? listOf() : 404);
      if (typeof answer === 'number') throw new ApiError(answer, {});
      return structuredClone(typeof answer === 'function' ? answer(query) : answer);
    },
    async *stream({ path, signal }) {
      for await (const [event] of on(watches, path, { signal })) yield event;
    },
  };
  const context = {
    cluster: { client, log: { ...silentLogger, error: (fields) => loggedErrors.push(fields) } },
    isAllowed: async ({ username }) => ({ allowed: username === 'admin', reason: '' }),
    observer: {
      policyChecked: ({ action, errorType }) => observed.push(`${action} ${errorType}`),
      mutationEvaluated: ({ policy, errorType }) => observed.push(`${policy} ${errorType}`),
      webhookCalled() {},
    },
  };
  return { answers, watches, calls, loggedErrors, observed, context };
}

/** Call it in a `describe`. Gives a function that starts plugins on a `ruleCluster`, which are closed after each test. */
export function useAdmission() {
  const started = [];
  afterEach(() => started.splice(0).forEach((admission) => admission.close()));
  return (plugins, kinds, answers) => {
    const namespaces = listOf(
      ...['east', 'shop', ...Array.from({ length: 40 }, (_, index) => `n${index}`)].map((name) => named(name)),
    );
    const cluster = ruleCluster({ '/api/v1/namespaces': namespaces, ...answers });
    const admission = startAdmission(plugins, { ...cluster.context, kinds });
    started.push(admission);
    const untilSynced = () => eventually(() => expect(admission.hasSynced()).to.equal(true));
    return { ...cluster, admission, untilSynced };
  };
}
