import { expect } from 'chai';
import { eventually, plane, server } from './support/index.js';
import { GROUP, pizza, useRestaurant } from './support/restaurant.js';

async function scrape(client) {
  const { text } = await client.request('/metrics');
  return [...text.matchAll(/^(\w+)(?:{(.*)})? (\S+)$/gm)].map(([, name, labels = '', value]) => ({
    name,
    labels: Object.fromEntries([...labels.matchAll(/(\w+)="((?:[^"\\]|\\.)*)"/g)].map((pair) => pair.slice(1))),
    value: Number(value),
  }));
}

/** The label names and the bucket bounds of one metric. */
function shapeOf(samples, name) {
  const labels = samples.filter((sample) => sample.name === name).map((sample) => sample.labels);
  return {
    labels: [...new Set(labels.flatMap(Object.keys))].sort(),
    buckets: [...new Set(labels.map(({ le }) => le))],
  };
}

describe('metrics', () => {
  const here = useRestaurant();

  it("have kube-apiserver's names, labels and buckets", async () => {
    await here.create(pizza('house'));
    (await plane.client.stream(`${here.pizzas}?watch=true`)).close();
    const [ours, theirs] = [await scrape(server.client), await scrape(plane.client)];
    for (const name of [
      'apiserver_request_total',
      'apiserver_request_duration_seconds_bucket',
      'apiserver_request_sli_duration_seconds_bucket',
      'apiserver_longrunning_requests',
      'apiserver_current_inflight_requests',
      'apiserver_storage_objects',
      'apiserver_audit_event_total',
      'apiserver_admission_controller_admission_duration_seconds_bucket',
      'kubernetes_build_info',
      'process_cpu_seconds_total',
      'process_resident_memory_bytes',
      'process_start_time_seconds',
    ]) {
      expect(ours.map((sample) => sample.name)).to.include(name);
      expect(shapeOf(ours, name), name).to.eql(shapeOf(theirs, name));
    }
  });

  it('count a create, its refusal by a plugin, and the stored object', async () => {
    const create = { verb: 'POST', group: GROUP, version: 'v1beta1', resource: 'pizzas', scope: 'resource' };
    const refused = { name: 'PizzaToppings', type: 'validate', operation: 'CREATE', rejected: 'true' };
    async function counts() {
      const samples = await scrape(server.client);
      const sum = (name, wanted) =>
        samples
          .filter((sample) => sample.name === name)
          .filter(({ labels }) => Object.entries(wanted).every(([key, value]) => labels[key] === value))
          .reduce((total, { value }) => total + value, 0);
      return [
        sum('apiserver_request_total', { ...create, code: '201' }),
        sum('apiserver_request_total', { ...create, code: '403' }),
        sum('apiserver_admission_controller_admission_duration_seconds_count', refused),
      ];
    }
    const before = await counts();
    await here.create(pizza('house'));
    await plane.client.request(here.pizzas, { body: pizza('odd', { gravel: 1 }) });
    await eventually(async () => expect(await counts()).to.eql(before.map((count) => count + 1)));
    await eventually(async () => {
      const { items } = await plane.client.requestOk(`/apis/${GROUP}/v1beta1/pizzas`);
      expect(await scrape(server.client)).to.deep.include({
        name: 'apiserver_storage_objects',
        labels: { resource: `pizzas.${GROUP}` },
        value: items.length,
      });
    });
  });

  it('are refused to a caller with no role', async () => {
    const stranger = await plane.users.serviceAccount(here.namespace, 'stranger');
    expect((await server.client.request('/metrics', { as: stranger })).status).to.equal(403);
  });
});
