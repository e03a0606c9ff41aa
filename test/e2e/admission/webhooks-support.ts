import { expect } from 'chai';
import { allow, deny, startWebhookServer } from '../../support/webhook-server.js';
import { useSessions } from '../differential/harness.js';
import { kindsIn } from '../differential/requests.js';
import { Authority, eventually, plane } from '../support/index.js';
import { GROUP } from '../support/restaurant.js';
import { twinGroups } from '../support/twin.js';

const PROBE = 'example.com/probe';

export const base64 = (text) => Buffer.from(text).toString('base64');

/** A rule about pizzas and their twins. */
export const rule = (changes = {}) => ({
  apiGroups: [GROUP, twinGroups.get(GROUP)],
  apiVersions: ['*'],
  operations: ['*'],
  resources: ['pizzas'],
  ...changes,
});

/** One test's namespace, with the webhooks that cover it on both sides. */
class Scene {
  #installed = [];

  constructor(session, server, authority) {
    Object.assign(this, kindsIn(session.namespace), { session, server, caBundle: base64(authority.cert) });
  }

  /** `hooks` maps a short name to an `answer` and the webhook's own fields. Resolves once both sides obey. */
  async install(type, hooks, prefix = 'hooks') {
    const name = `${prefix}-${type.toLowerCase()}-${this.session.namespace}`;
    const webhooks = Object.entries(hooks).map(([hook, fields]) => this.#webhook(hook, fields));
    // Only this one sees the probes, so the others' calls are all the test's own.
    const objectSelector = { matchLabels: { [PROBE]: name } };
    webhooks.push({ ...this.#webhook('probe', { answer: () => deny({ code: 418 }) }), objectSelector });
    const path = `/apis/admissionregistration.k8s.io/v1/${type.toLowerCase()}webhookconfigurations`;
    await plane.client.requestOk(path, { body: { metadata: { name }, webhooks } });
    this.#installed.push({ path, name });
    await this.#untilProbesGet(418, name);
  }

  async removeAll() {
    for (const { path, name } of this.#installed) await plane.client.requestOk(`${path}/${name}`, { method: 'DELETE' });
    for (const { name } of this.#installed) await this.#untilProbesGet(201, name);
  }

  /** Such as `400 admission webhook...`, or just the code of a success. Both sides must say the very same. */
  async verdict(request) {
    const replies = await Promise.all([this.session.ours.send(request), this.session.twin.send(request)]);
    const [ours, twin] = replies.map(({ code, body }) => [code, body.reason, body.message].filter(Boolean).join(' '));
    expect(ours).to.equal(twin);
    return ours;
  }

  /** One part of each call that this server has made. The twin's calls must agree in it. */
  calls(part) {
    const [ours, twin] = [GROUP, twinGroups.get(GROUP)].map((group) => {
      const isMine = ({ name, request }) =>
        name !== 'probe' && request.kind.group === group && request.namespace === this.session.namespace;
      return JSON.parse(JSON.stringify(this.server.calls.filter(isMine).map(part)).replaceAll(group, GROUP));
    });
    expect(ours).to.deep.equal(twin);
    return ours;
  }

  #webhook(name, { answer = () => allow(), namespaceLabels, labels, ...fields }) {
    this.server.answers.set(name, answer);
    return {
      name: `${name}.example.com`,
      clientConfig: { url: this.server.urlOf(name), caBundle: this.caBundle },
      rules: [rule()],
      namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': this.session.namespace, ...namespaceLabels } },
      objectSelector: { matchLabels: labels, matchExpressions: [{ key: PROBE, operator: 'DoesNotExist' }] },
      sideEffects: 'None',
      admissionReviewVersions: ['v1'],
      ...fields,
    };
  }

  async #untilProbesGet(code, name) {
    const probe = this.pizzas.post(this.pizzas.object('probe', undefined, { labels: { [PROBE]: name } }), 'dryRun=All');
    for (const side of [this.session.ours, this.session.twin]) {
      await eventually(async () => {
        const reply = await side.send(probe);
        expect(reply.code, reply.body.message).to.equal(code);
      });
    }
  }
}

/** Call it in a `describe`. Gives a function that opens a Scene, which is cleared when its test ends. */
export function useScenes() {
  const openSession = useSessions();
  let authority, server, scene;
  before('start the webhook server', async () => {
    authority = await Authority.create('webhook authority');
    const hosts = ['127.0.0.1', 'webhooks.default.svc'];
    server = await startWebhookServer(await authority.issue({ commonName: 'webhooks', hosts }));
  });
  afterEach('remove the configurations', async () => {
    await scene?.removeAll();
    scene = undefined;
  });
  after('stop the webhook server', () => server?.close());
  return async () => (scene = new Scene(await openSession(), server, authority));
}
