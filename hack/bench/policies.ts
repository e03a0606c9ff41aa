import { setTimeout as sleep } from 'node:timers/promises';
import { alternate, BUSY, forEachUpTo, measure, WARM } from './measure.js';
import { pizzasOf } from './pizzas.js';
import { figure, rateOf, shareOf, table } from './report.js';
import { SETTLE_MS, stock, type Testbed } from './testbed.js';

const POLICIES = 500;
const API = '/apis/admissionregistration.k8s.io';

const matchConstraints = {
  resourceRules: [{ apiGroups: ['apps'], apiVersions: ['v1'], resources: ['deployments'], operations: ['CREATE'] }],
};
const VALIDATING = {
  path: `${API}/v1/validatingadmissionpolic`,
  spec: { matchConstraints, validations: [{ expression: 'object.spec.replicas < 10' }] },
  binding: { validationActions: ['Deny'] },
};
const applyConfiguration = { expression: 'Object{spec: Object.spec{replicas: 1}}' };
const MUTATING = {
  path: `${API}/v1beta1/mutatingadmissionpolic`,
  spec: {
    matchConstraints,
    reinvocationPolicy: 'Never',
    mutations: [{ patchType: 'ApplyConfiguration', applyConfiguration }],
  },
  binding: {},
};

/** Creates in a cluster with hundreds of policies on other kinds, beside a server that has the policy plugins off. */
export async function policies(testbed: Testbed): Promise<void> {
  const { client } = testbed.plane;
  await forEachUpTo(POLICIES, async (index) => {
    const { path, spec, binding } = index % 2 === 0 ? VALIDATING : MUTATING;
    const metadata = { name: `policy-${index}` };
    await client.requestOk(`${path}ies`, { body: { metadata, spec } });
    await client.requestOk(`${path}ybindings`, { body: { metadata, spec: { ...binding, policyName: metadata.name } } });
  });

  const namespace = await testbed.namespace();
  async function serve(name: string, flags: string[]) {
    const { handle, group } = await testbed.startRegrouped(name);
    await handle.restart(flags);
    await stock(client, group);
    const pizzas = pizzasOf({ client: testbed.server.client, group }, namespace);
    return { name, pids: () => [handle.process.pid], pizzas };
  }
  const targets = [
    await serve('on', []),
    await serve('off', ['--disable-admission-plugins=ValidatingAdmissionPolicy,MutatingAdmissionPolicy']),
  ];
  await sleep(SETTLE_MS);
  const { on, off } = await alternate(targets, (target) => measure(target, BUSY, () => target.pizzas.create()), WARM);
  const row = table(`${POLICIES} policies on other kinds`, [
    'Creates a second',
    'Plugins off',
    'Share',
    'Server CPU ms',
  ]);
  const share = shareOf(on?.rate ?? NaN, off?.rate ?? NaN, 0.95);
  row(rateOf(on), rateOf(off), share, `${figure(on?.serverCpu)} / ${figure(off?.serverCpu)}`);
}
