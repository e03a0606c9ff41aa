import { expect } from 'chai';
import {
  mutatingAdmissionPolicy,
  validatingAdmissionPolicy,
} from '../../../src/apiserver/admission/policies/plugin.js';
import { mutatingAdmissionWebhook } from '../../../src/apiserver/admission/webhooks/plugins.js';
import { defineResource, inGroup } from '../../../src/apiserver/index.js';
import { kinds as restaurant } from '../../../src/restaurant/apis/generated/index.js';
import { kinds } from '../../fixtures/apis/generated/index.js';
import { libraryApi } from '../../fixtures/library-api.js';
import { BETA_SHELVES, failureIn, fieldsIn, GROUP, shelf, SHELVES } from '../../fixtures/library-objects.js';
import { useApiServers } from '../../support/api-server.js';
import { loopback } from '../../support/certificates.js';
import { allow, patch, startWebhookServer } from '../../support/webhook-server.js';
import { API, listOf, named, policyLists, rule, useAdmission } from './policies/rule-cluster.js';

const ALIAS = 'archive.example.org';
const ALIAS_SHELVES = SHELVES.replace(GROUP, ALIAS);
const UNTITLED = { metadata: { name: 'a' }, spec: { curator: 'ann' } };
const applying = (expression, fields = {}) => ({
  mutations: [{ patchType: 'ApplyConfiguration', applyConfiguration: { expression } }],
  ...fields,
});
const addTitle = () => patch({ op: 'add', path: '/spec/title', value: 'Given' });

describe("the cluster's mutating rules", () => {
  const [startServer, openAdmission] = [useApiServers(), useAdmission()];
  let hooks;
  beforeEach(async () => (hooks = await startWebhookServer(loopback)));
  afterEach(() => hooks.close());

  async function start({
    own = [],
    policies = {},
    validating = {},
    webhooks = {},
    resource = defineResource(kinds.Shelf),
  }) {
    const listed = Object.entries(webhooks).map(([name, { answer = () => allow(), ...fields }]) => {
      hooks.answers.set(name, answer);
      const clientConfig = { url: hooks.urlOf(name), caBundle: Buffer.from(loopback.cert).toString('base64') };
      return { name, clientConfig, rules: [rule()], admissionReviewVersions: ['v1'], sideEffects: 'None', ...fields };
    });
    const resources = [resource, inGroup(resource, ALIAS)];
    const cluster = openAdmission(
      [...own, mutatingAdmissionPolicy, mutatingAdmissionWebhook, validatingAdmissionPolicy],
      resources.map(({ kind }) => kind),
      {
        ...policyLists('mutating', policies),
        ...policyLists('validating', validating),
        [`${API}/v1/mutatingwebhookconfigurations`]: listOf(named('hooks', { webhooks: listed })),
      },
    );
    await cluster.untilSynced();
    return startServer({ api: { ...libraryApi, resources, admission: cluster.admission.plugins } });
  }
  const called = () => hooks.calls.map(({ name }) => name);
  const spy = (seen) => ({ name: 'Spy', mutate: ({ object }) => void seen.push(object.spec.title) });

  it('blame the webhook, and not the request, for a patch that cannot be applied', async () => {
    const server = await start({ webhooks: { tidy: { answer: () => patch({ op: 'remove', path: '/status' }) } } });
    const { body } = await server.post(SHELVES, shelf('a'));
    expect([body.code, body.message]).to.deep.equal([
      500,
      'Internal error occurred: admission webhook "tidy" returned a patch that does not fit the object: ' +
        'operation 0 ("remove" at "/status"): there is no key "status"',
    ]);
  });

  describe('see what a write discards', () => {
    it("as it was sent, while the API's own plugins see what is stored", async () => {
      const seen = [];
      const label = { answer: () => patch({ op: 'add', path: '/metadata/labels/b', value: 'c' }) };
      const rules = [rule({ resources: ['*/status'], apiVersions: ['v1beta1'] })];
      const server = await start({
        own: [spy(seen)],
        webhooks: { first: { rules, reinvocationPolicy: 'IfNeeded' }, label: { ...label, rules } },
      });
      const { metadata } = (await server.post(SHELVES, shelf('a'))).body;
      const sent = { metadata: { ...metadata, labels: { a: 'b' } }, spec: { curator: 'ann' }, status: { pages: 1 } };
      const { body } = await server.put(`${SHELVES}/a/status`, sent);
      expect([body.metadata.labels, body.spec.title, body.status], body.message).to.deep.equal([
        undefined,
        'Poems',
        { pages: 1 },
      ]);
      expect(seen).to.deep.equal(['Poems', 'Poems', 'Poems']);
      expect(called()).to.deep.equal(['first', 'label', 'first']);
      const { object } = hooks.calls[2].request;
      expect([object.metadata.labels, object.spec]).to.deep.equal([
        { a: 'b', b: 'c' },
        { keeper: 'ann', access: 'Public', capacity: 50 },
      ]);
    });

    it('as it is stored, if what was sent has no form in their version', async () => {
      const rules = [rule({ resources: ['*/status'], apiVersions: ['v1alpha1'] })];
      const server = await start({ webhooks: { look: { rules } }, resource: defineResource(restaurant.Pizza) });
      const path = `/apis/${restaurant.Pizza.group}/v1beta1/namespaces/east/pizzas`;
      const toppings = (quantity) => ({ spec: { toppings: [{ name: 'tomato', quantity }] } });
      await server.post(path, { metadata: { name: 'a' }, ...toppings(1) });
      const { code, body } = await server.patch(`${path}/a/status`, toppings(2_000_000_000));
      expect(code, body.message).to.equal(200);
      expect(hooks.calls[0].request.object.spec).to.deep.equal({ toppings: ['tomato'] });
    });
  });

  it("never hand the API's code a fraction in an integer", async () => {
    const seen = [];
    const own = [{ name: 'Spy', mutate: ({ object }) => void seen.push(object.spec.capacity) }];
    const half = { answer: () => patch({ op: 'add', path: '/spec/capacity', value: 2.5 }) };
    const server = await start({ own, webhooks: { half } });
    expect(fieldsIn(await server.post(SHELVES, shelf('a')))).to.deep.equal(['spec.capacity']);
    expect(seen).to.deep.equal([50]);
  });

  describe('share a second pass', () => {
    it("with the API's own plugins, only if they change the object", async () => {
      const seen = [];
      const server = await start({ own: [spy(seen)], webhooks: { title: { answer: addTitle } } });
      await server.post(SHELVES, shelf('a'));
      await server.post(SHELVES, shelf('b', { title: 'Given' }));
      expect(seen).to.deep.equal(['Poems', 'Given', 'Given']);
    });

    it("in which a webhook sees what one of the API's plugins changed in place", async () => {
      const mutate = ({ object }) => ((object.spec.curator = object.spec.title), object);
      const server = await start({
        own: [{ name: 'Copy', mutate }],
        webhooks: { title: { answer: addTitle }, last: { reinvocationPolicy: 'IfNeeded' } },
      });
      await server.post(SHELVES, shelf('a'));
      expect(called()).to.deep.equal(['title', 'last', 'last']);
      expect(hooks.calls[2].request.object.spec.curator).to.equal('Given');
    });

    it('in which a policy sees what a webhook changed, and the webhook what the policy then did', async () => {
      const server = await start({
        policies: {
          copy: applying('Object{spec: Object.spec{curator: object.spec.title}}', { reinvocationPolicy: 'IfNeeded' }),
        },
        webhooks: { title: { answer: addTitle, reinvocationPolicy: 'IfNeeded' } },
      });
      expect((await server.post(SHELVES, shelf('a'))).body.spec.curator).to.equal('Given');
      expect(hooks.calls.map(({ request }) => request.object.spec.curator)).to.deep.equal(['Poems', 'Given']);
    });
  });

  describe('may supply a required field', () => {
    const suppliers = {
      'a webhook': { webhooks: { title: { answer: addTitle } } },
      'a webhook for another version': {
        webhooks: { title: { answer: addTitle, rules: [rule({ apiVersions: ['v1beta1'] })] } },
      },
      'a policy': { policies: { title: applying('Object{spec: Object.spec{title: "Given"}}') } },
    };
    for (const [who, rules] of Object.entries(suppliers)) {
      it(`as ${who} does, before any of the API's code sees the object`, async () => {
        const seen = [];
        const resource = defineResource(kinds.Shelf, { prepare: ({ spec }) => void seen.push(spec.title) });
        const server = await start({ ...rules, own: [spy(seen)], resource });
        const { body } = await server.post(SHELVES, UNTITLED);
        expect(body.spec, body.message).to.deep.equal({
          title: 'Given',
          curator: 'ann',
          access: 'Public',
          capacity: 50,
        });
        expect(Object.keys(body.metadata.managedFields[0].fieldsV1['f:spec'])).to.have.members([
          '.',
          'f:access',
          'f:capacity',
          'f:curator',
        ]);
        expect(seen).to.deep.equal(['Given', 'Given']);
      });
    }

    it('that an update takes away, though a manager owns it in another version', async () => {
      const server = await start(suppliers['a webhook']);
      await server.post(BETA_SHELVES, shelf('a', { keeper: 'ann' }));
      const { body } = await server.patch(`${SHELVES}/a`, { spec: { title: null, capacity: 2 } });
      expect(body.spec, body.message).to.deep.equal({ title: 'Given', curator: 'ann', access: 'Public', capacity: 2 });
    });

    it('that an earlier webhook removed', async () => {
      const remove = { answer: () => patch({ op: 'remove', path: '/spec/title' }) };
      const server = await start({ webhooks: { remove, title: { answer: addTitle } } });
      expect((await server.post(SHELVES, shelf('a'))).body.spec.title).to.equal('Given');
    });

    it("in the second pass, and the API's own plugins still run", async () => {
      const seen = [];
      const late = { answer: () => (hooks.calls.length > 1 ? addTitle() : allow()), reinvocationPolicy: 'IfNeeded' };
      const other = { answer: () => patch({ op: 'add', path: '/spec/capacity', value: 2 }) };
      const server = await start({ own: [spy(seen)], webhooks: { late, other } });
      expect((await server.post(SHELVES, UNTITLED)).code).to.equal(201);
      expect(seen).to.deep.equal(['Given']);
    });

    it('and the write gets 422 if none does', async () => {
      const seen = [];
      const other = {
        answer: () => patch({ op: 'add', path: '/spec/capacity', value: 2 }),
        rules: [rule({ apiVersions: ['v1beta1'] })],
      };
      const server = await start({ own: [spy(seen)], webhooks: { other } });
      expect(fieldsIn(await server.post(SHELVES, UNTITLED))).to.deep.equal(['spec.title']);
      expect(hooks.calls[0].request.object.spec).to.deep.equal({ keeper: 'ann', access: 'Public', capacity: 50 });
      expect(seen).to.deep.equal([]);
    });

    it("or a list item's key, which then has no owner", async () => {
      const isbn = { answer: () => patch({ op: 'add', path: '/spec/books/0/isbn', value: '9780000000002' }) };
      const server = await start({ webhooks: { isbn } });
      const { code, body } = await server.post(SHELVES, shelf('a', { books: [{ title: 'Odes' }] }));
      expect([code, body.metadata.managedFields], body.message).to.deep.equal([201, undefined]);
    });

    it('but no placeholder is stored by way of another version', async () => {
      const label = {
        answer: () => patch({ op: 'add', path: '/metadata/labels', value: { a: 'b' } }),
        rules: [rule({ apiVersions: ['v1alpha1'] })],
      };
      const server = await start({ webhooks: { label }, resource: defineResource(restaurant.Pizza) });
      const path = `/apis/${restaurant.Pizza.group}/v1beta1/namespaces/east/pizzas`;
      const reply = await server.post(path, { metadata: { name: 'a' }, spec: { toppings: [{ quantity: 1 }] } });
      expect(reply.body.details.causes.map(({ reason, field }) => `${reason} ${field}`)).to.deep.equal([
        'FieldValueRequired spec.toppings[0].name',
      ]);
    });
  });

  describe('hold under every name of the object', () => {
    for (const [group, path, other] of [
      [GROUP, ALIAS_SHELVES, ALIAS],
      [ALIAS, SHELVES, GROUP],
    ]) {
      it(`and show it in ${group}, which they name`, async () => {
        const rules = [rule({ apiGroups: [group] })];
        const server = await start({
          policies: { group: applying('Object{spec: Object.spec{curator: object.apiVersion}}', { rules }) },
          webhooks: { title: { answer: addTitle, rules }, exact: { rules, matchPolicy: 'Exact' } },
          validating: {
            small: {
              rules,
              validations: [{ expression: 'object.spec.capacity < 99', messageExpression: 'request.resource.group' }],
            },
          },
        });
        const { body } = await server.post(path, shelf('a'));
        expect([body.apiVersion, body.spec.curator, body.spec.title]).to.deep.equal([
          `${other}/v1`,
          `${group}/v1`,
          'Given',
        ]);
        expect(called()).to.deep.equal(['title']);
        const { kind, resource, requestKind, requestResource, object } = hooks.calls[0].request;
        expect([kind.group, resource.group, object.apiVersion]).to.deep.equal([group, group, `${group}/v1`]);
        expect([requestKind.group, requestResource.group]).to.deep.equal([other, other]);
        expect(failureIn(await server.post(path, shelf('b', { capacity: 99 })))).to.match(
          new RegExp(`^422 .*denied request: ${group}$`),
        );
      });
    }
  });

  describe('refuse what only this server cannot evaluate, even if failures are ignored', () => {
    const matchConditions = [{ name: 'c', expression: 'isFromTheFuture(1)' }];
    const failurePolicy = 'Ignore';
    const cases = {
      'a mutation': [{ policies: { p: applying('isFromTheFuture(1)', { failurePolicy }) } }, 'isFromTheFuture'],
      'a patch type': [
        { policies: { p: { mutations: [{ patchType: 'Magic' }], failurePolicy } } },
        '"Magic" is not a known patch type',
      ],
      "a policy's condition": [
        { policies: { p: applying('Object{}', { matchConditions, failurePolicy }) } },
        'isFromTheFuture',
      ],
      "a webhook's condition": [{ webhooks: { w: { matchConditions, failurePolicy } } }, 'isFromTheFuture'],
    };
    for (const [title, [rules, why]] of Object.entries(cases)) {
      it(title, async () => {
        const server = await start(rules);
        expect(failureIn(await server.post(SHELVES, shelf('a'))))
          .to.match(/^403 /)
          .and.include(why);
      });
    }
  });
});
