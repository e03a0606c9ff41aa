import { expect } from 'chai';
import { eventually, plane, server } from './support/index.js';
import { GROUP, useRestaurant } from './support/restaurant.js';

const FLOW_CONTROL = '/apis/flowcontrol.apiserver.k8s.io/v1';

describe("the cluster's priority and fairness", () => {
  const here = useRestaurant();

  it('holds on this server, from when a FlowSchema is made until it is deleted', async () => {
    const [jailed, free] = await Promise.all(
      ['jailed', 'free'].map((name) => plane.users.serviceAccount(here.namespace, name)),
    );
    const metadata = { name: here.namespace };
    const limited = { nominalConcurrencyShares: 0, borrowingLimitPercent: 0, limitResponse: { type: 'Reject' } };
    const rule = {
      subjects: [{ kind: 'ServiceAccount', serviceAccount: { namespace: here.namespace, name: 'jailed' } }],
      resourceRules: [{ verbs: ['*'], apiGroups: [GROUP], resources: ['pizzas'], namespaces: ['*'] }],
    };
    await plane.client.requestOk(`${FLOW_CONTROL}/prioritylevelconfigurations`, {
      body: { metadata, spec: { type: 'Limited', limited } },
    });
    await plane.client.requestOk(`${FLOW_CONTROL}/flowschemas`, {
      body: { metadata, spec: { priorityLevelConfiguration: metadata, rules: [rule] } },
    });

    // Straight to the server, since kube-apiserver applies the same rules. Neither user may list, which is checked later.
    const codeFor = async (as, query = '') => (await server.client.request(here.pizzas + query, { as })).status;
    await eventually(async () => expect(await codeFor(jailed)).to.equal(429));
    expect([await codeFor(jailed, '?watch=true'), await codeFor(free)]).to.deep.equal([429, 403]);

    for (const plural of ['flowschemas', 'prioritylevelconfigurations'])
      await plane.client.requestOk(`${FLOW_CONTROL}/${plural}/${metadata.name}`, { method: 'DELETE' });
    await eventually(async () => expect(await codeFor(jailed)).to.equal(403));
  });
});
