import { webcrypto } from 'node:crypto';
import { gzipSync } from 'node:zlib';
import * as x509 from '@peculiar/x509';
import { expect } from 'chai';
import { dump } from 'js-yaml';
import { asField, inEnvelope } from '../../../src/machinery/protobuf/envelope.js';
import { certify, certifyCa, CLIENT_AUTH, inDays } from '../../support/certificates.js';
import { deny, startWebhookServer } from '../../support/webhook-server.js';
import { plane } from '../support/index.js';
import { base64, useScenes } from './webhooks-support.js';

const TYPE = { apiVersion: 'admission.k8s.io/v1', kind: 'AdmissionReview' };
const STAMP = { op: 'add', path: '/metadata/labels/stamp', value: 'yes' };
const PATCH = JSON.stringify([STAMP]);

const review = ({ uid }, more = {}) => ({
  ...TYPE,
  response: { uid, allowed: true, patchType: 'JSONPatch', patch: base64(PATCH), ...more },
});
const json = (request, more = {}) => JSON.stringify(review(request, more));
const sending =
  (bodyOf, headers = {}, code = 200) =>
  (request, response) =>
    void response.writeHead(code, headers).end(bodyOf(request));
const withFields = (more) => sending((request) => json(request, more));
const withPatch = (text) => withFields({ patch: base64(text) });
/** Written past Node's server, which would put it right. */
const raw = (textOf) => (request, response) => {
  response.socket.end(textOf(json(request)));
  return new Promise(() => undefined);
};

function protobuf({ uid }) {
  const text = (number, value) => asField(number, Buffer.from(value));
  const response = Buffer.concat([text(1, uid), Buffer.from([0x10, 1]), text(4, PATCH), text(5, 'JSONPatch')]);
  return inEnvelope(TYPE, asField(2, response));
}

const REPLIES = {
  applied: {
    bytes: withFields({ patch: [...Buffer.from(PATCH)] }),
    wrapped: withFields({ patch: base64(PATCH).replace(/.{20}/g, '$&\r\n') }),
    nulls: withFields({ warnings: [null], auditAnnotations: { a: null }, status: null }),
    unknown: withFields({ extra: 1, Allowed: false }),
    'unused-from': withPatch(JSON.stringify([{ ...STAMP, from: 5 }])),
    yaml: sending((request) => dump(review(request)), { 'content-type': 'application/yaml' }),
    'yaml-as-json': sending((request) => `---\n${dump(review(request))}`.replace('true', 'yes'), {
      'content-type': 'application/json',
    }),
    bom: sending((request) => `\ufeff${json(request)}`),
    'bom-tabs': sending((request) => `\ufeff${JSON.stringify(review(request), null, '\t').replaceAll('\n', '\r\n')}`),
    'utf-16': sending((request) => Buffer.from(`\ufeff${json(request)}`, 'utf16le')),
    protobuf: sending(protobuf),
    html: sending((request) => `\n ${json(request)}\n`, { 'content-type': 'text/html; charset=latin1' }),
    gzip: sending((request) => gzipSync(json(request)), { 'content-encoding': 'gzip' }),
    created: sending(json, {}, 201),
    'long-header': sending(json, { 'x-trace': 'x'.repeat(100_000) }),
    'line-feeds': raw((body) => `HTTP/1.1 200 OK\nConnection: close\nContent-Length: ${body.length}\n\n${body}`),
    'http-1-0': raw((body) => `HTTP/1.0 200\r\n\r\n${body}`),
    'two-lengths': raw(
      (body) =>
        `HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: 1\r\nTransfer-Encoding: chunked\r\n\r\n${body.length.toString(16)}\r\n${body}\r\n0\r\n\r\n`,
    ),
    'early-hints': (request, response) => {
      response.writeEarlyHints({ link: '</a>; rel=preload' });
      response.end(json(request));
    },
  },
  skipped: {
    empty: sending(() => ''),
    text: sending(() => 'ok'),
    trailing: sending((request) => `${json(request)}x`),
    'multi-status': sending(json, {}, 207),
    unpadded: withFields({ patch: base64(`${PATCH} `.padEnd(100)).replaceAll('=', '') }),
    'not-bytes': withFields({ patch: [256] }),
    'not-encoded': withFields({ patch: [STAMP] }),
    'not-a-list': withPatch(JSON.stringify(STAMP)),
    'null-patch': withPatch('null'),
  },
  refused: {
    'numeric-op': withPatch('[{"op":1,"path":"/a"}]'),
    'numeric-path': withPatch('[{"op":"add","path":1,"value":1}]'),
  },
};

const san = (...names) =>
  new x509.SubjectAlternativeNameExtension(names.map((value) => ({ type: /^\d/.test(value) ? 'ip' : 'dns', value })));

/** Version 1 has neither the first field nor the last. Nobody checks the signature of a root. */
function asVersion1({ cert }) {
  const partsOf = (der) => {
    const parts = [];
    const headOf = (at) => (der[at + 1] < 0x80 ? 2 : der[at + 1] - 0x7e);
    for (let at = headOf(0); at < der.length; at += parts.at(-1).length) {
      const length = headOf(at) === 2 ? der[at + 1] : der.readUIntBE(at + 2, headOf(at) - 2);
      parts.push(der.subarray(at, at + headOf(at) + length));
    }
    return parts;
  };
  const sequence = (parts) => {
    const body = Buffer.concat(parts);
    const length = body.length < 0x100 ? [0x81, body.length] : [0x82, body.length >> 8, body.length & 0xff];
    return Buffer.concat([Buffer.from([0x30, ...length]), body]);
  };
  const [content, ...signature] = partsOf(Buffer.from(new x509.X509Certificate(cert).rawData));
  return `${x509.PemConverter.encode(sequence([sequence(partsOf(content).slice(1, -1)), ...signature]), 'CERTIFICATE')}\n`;
}

/** Each is a server's certificate and the bundle to check it against. All are called `oven`, unless they say otherwise. */
async function certificates() {
  const [ca, namesake, named] = await Promise.all(['oven', 'oven', 'bakery'].map((name) => certifyCa(name)));
  const leaf = (issuer, { extensions = [], host = '127.0.0.1', ...more } = {}) =>
    certify('oven', { issuer, extensions: [san(host), ...extensions], ...more });
  const under = async (issuer, options = {}, bundle = issuer.cert) => [await leaf(issuer, options), bundle];
  const expired = { notBefore: inDays(-2), notAfter: inDays(-1) };
  const identified = await certifyCa('bakery', { extensions: [new x509.SubjectKeyIdentifierExtension('01')] });
  const pinned = await leaf(named);
  const short = await certifyCa('oven', { pathLength: 0 });
  // Permits only the DNS name `a`.
  const onlyA = new x509.Extension('2.5.29.30', true, Buffer.from('3007a0053003820161', 'hex'));
  const rsa = { name: 'RSASSA-PKCS1-v1_5', hash: 'SHA-256', publicExponent: new Uint8Array([1, 0, 1]) };
  const keys = await webcrypto.subtle.generateKey({ ...rsa, modulusLength: 1024 }, true, ['sign', 'verify']);
  return {
    trusted: {
      namesake: await under(ca),
      'short-rsa': await under(ca, { keys }),
      rotated: await under(ca, {}, namesake.cert + ca.cert),
      renewed: await under(ca, {}, (await certifyCa('oven', { ...expired, keys: ca.keys })).cert + ca.cert),
      intermediate: await under(await certifyCa('oven', { issuer: ca }), {}, ca.cert),
      'version-1': await under(ca, {}, asVersion1(ca)),
      pinned: [pinned, pinned.cert],
      'any-usage': await under(named, { usages: ['2.5.29.37.0'] }),
      'key-usage': await under(named, {
        extensions: [new x509.KeyUsagesExtension(x509.KeyUsageFlags.dataEncipherment)],
        keys,
      }),
      'wrong-key-id': await under(identified, { extensions: [new x509.AuthorityKeyIdentifierExtension('02')] }),
      'junk-first': await under(
        named,
        {},
        `notes\n-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n${named.cert}`,
      ),
      crlf: await under(ca, {}, ca.cert.replaceAll('\n', '\r\n')),
    },
    distrusted: {
      forged: await under(namesake, {}, ca.cert),
      'self-signed': await under(undefined, {}, ca.cert),
      'no-bundle': await under(ca, {}, ''),
      misnamed: await under(ca, { host: '127.0.0.2' }),
      'common-name': [await certify('localhost', { issuer: named }), named.cert],
      'common-name-beside-ip': [
        await certify('localhost', { issuer: named, extensions: [san('127.0.0.2')] }),
        named.cert,
      ],
      expired: await under(ca, expired),
      'expired-ca': await under(await certifyCa('oven', expired)),
      'for-clients': await under(ca, { usages: [CLIENT_AUTH] }),
      'by-a-leaf': await under(await certify('oven', { issuer: ca }), {}, ca.cert),
      'too-deep': await under(await certifyCa('oven', { issuer: short }), {}, short.cert),
      constrained: await under(await certifyCa('bakery', { extensions: [onlyA] }), {
        extensions: [],
        host: 'localhost',
      }),
      critical: await under(ca, { extensions: [new x509.Extension('1.2.3.4', true, Buffer.from([5, 0]))] }),
    },
  };
}

describe('what a webhook may send, to this server and to kube-apiserver alike', () => {
  const open = useScenes();
  const servers = [];
  afterEach(() => Promise.all(servers.splice(0).map((server) => server.close())));

  /** Each webhook may fail open, and sees only the pizza of its name. Gives each side's verdicts, sorted by verdict. */
  async function verdicts(scene, type, hooks, verdictOf) {
    const entries = Object.entries(hooks);
    const ignoring = entries.map(([hook, fields]) => [hook, { ...fields, labels: { hook }, failurePolicy: 'Ignore' }]);
    await scene.install(type, Object.fromEntries(ignoring));
    const [ours, twin] = [{}, {}];
    for (const [hook] of entries) {
      const request = scene.pizzas.post(scene.pizzas.object(hook, undefined, { labels: { hook } }), 'dryRun=All');
      (ours[verdictOf(await scene.session.ours.send(request))] ??= []).push(hook);
      (twin[verdictOf(await scene.session.twin.send(request))] ??= []).push(hook);
    }
    return { ours, twin };
  }
  const namesIn = (groups) =>
    Object.fromEntries(Object.entries(groups).map(([key, group]) => [key, Object.keys(group)]));

  it('replies', async () => {
    const scene = await open();
    const { server, caBundle } = scene;
    const seeOther = (request, response) => {
      server.answers.set(
        request.uid,
        sending(() => json(request)),
      );
      response.writeHead(303, { location: `/${request.uid}` }).end();
    };
    const groups = { ...REPLIES, applied: { ...REPLIES.applied, 'see-other': seeOther, slash: sending(json) } };
    const answers = Object.values(groups).flatMap((group) => Object.entries(group));
    const hooks = Object.fromEntries(answers.map(([hook, answer]) => [hook, { answer }]));
    hooks.slash.clientConfig = { url: `${server.urlOf('slash')}/`, caBundle };
    const verdictOf = ({ code, body }) =>
      code !== 201 ? 'refused' : body.metadata.labels.stamp ? 'applied' : 'skipped';
    expect(await verdicts(scene, 'Mutating', hooks, verdictOf)).to.deep.equal({
      ours: namesIn(groups),
      twin: namesIn(groups),
    });
  });

  it('certificates', async () => {
    const scene = await open();
    const groups = await certificates();
    const hooks = {};
    for (const [hook, [served, bundle]] of Object.values(groups).flatMap((group) => Object.entries(group))) {
      const server = await startWebhookServer(served);
      servers.push(server);
      server.answers.set(hook, () => deny({ code: 418 }));
      const url = server
        .urlOf(hook)
        .replace('127.0.0.1', /^(constrained|common-name)/.test(hook) ? 'localhost' : '127.0.0.1');
      hooks[hook] = { clientConfig: { url, caBundle: base64(bundle) } };
    }
    const verdictOf = ({ code }) => ({ 418: 'trusted', 201: 'distrusted' })[code];
    expect(await verdicts(scene, 'Validating', hooks, verdictOf)).to.deep.equal({
      ours: namesIn(groups),
      twin: namesIn(groups),
    });
    // A server that is not trusted is sent nothing.
    expect([...new Set(servers.flatMap(({ calls }) => calls.map(({ name }) => name)))]).to.deep.equal(
      Object.keys(groups.trusted),
    );
  });

  it("wildcards, which stand for one label of a Service's name", async () => {
    const scene = await open();
    const { namespace } = scene.session;
    const body = { metadata: { name: 'oven' }, spec: { type: 'ExternalName', externalName: 'localhost' } };
    await plane.client.requestOk(`/api/v1/namespaces/${namespace}/services`, { body });
    const ca = await certifyCa('oven');
    const hooks = {};
    for (const [hook, name] of Object.entries({ near: `*.${namespace}.SVC`, far: '*.svc' })) {
      const server = await startWebhookServer(await certify('oven', { issuer: ca, extensions: [san(name)] }));
      servers.push(server);
      server.answers.set(hook, () => deny({ code: 418 }));
      const service = { namespace, name: 'oven', port: server.port, path: `/${hook}` };
      hooks[hook] = { clientConfig: { service, caBundle: base64(ca.cert) } };
    }
    const expected = { 418: ['near'], 201: ['far'] };
    expect(await verdicts(scene, 'Validating', hooks, ({ code }) => code)).to.deep.equal({
      ours: expected,
      twin: expected,
    });
  });
});
