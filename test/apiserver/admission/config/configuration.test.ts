import { mkdir, mkdtemp, rename, rm, symlink, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect } from 'chai';
import { dump } from 'js-yaml';
import { Registry } from 'prom-client';
import { ManifestDirectory } from '../../../../src/apiserver/admission/config/manifest-directory.js';
import { parseManifests } from '../../../../src/apiserver/admission/config/manifests.js';
import { openConfiguration } from '../../../../src/apiserver/admission/config/open-configuration.js';
import { manifestMetrics } from '../../../../src/apiserver/metrics/manifest-metrics.js';
import { silentLogger } from '../../../../src/machinery/logger.js';
import { recordingLogger, rejection } from '../../../client/fake-cluster.js';
import { BINDING, FLAWS, flawed, MUTATING_POLICY, POLICY, SOUND, WEBHOOKS } from './manifests.js';

const POLICY_KINDS = ['ValidatingAdmissionPolicy', 'ValidatingAdmissionPolicyBinding'];
const V1 = 'apiserver.config.k8s.io/v1';

const parse = async (texts, kinds = POLICY_KINDS) =>
  (
    await parseManifests(
      Object.entries(texts).map(([path, text]) => ({ path, bytes: Buffer.from(text) })),
      kinds,
    )
  ).map(({ object }) => object);
const documents = (...objects) => objects.map((object) => dump(object)).join('---\n');

describe('admission manifests', () => {
  const both = documents(POLICY, BINDING);
  const { apiVersion, kind: _kind, ...untyped } = POLICY;
  const forms = {
    'several documents': { a: both },
    'a byte order mark and CRLF': { a: `\ufeff${both.replaceAll('\n', '\r\n')}` },
    'empty documents and comments': { a: `---\n# Source: chart\n---\n${both}---\n`, b: '', c: '# none\n' },
    'a List': {
      a: dump({ apiVersion: 'v1', kind: 'List', metadata: { resourceVersion: '' }, items: [POLICY, BINDING] }),
    },
    "a kind's own list": { a: dump({ apiVersion, kind: `${POLICY.kind}List`, items: [untyped] }), b: dump(BINDING) },
    'JSON with tabs': { a: JSON.stringify(POLICY, null, '\t'), b: `\ufeff${JSON.stringify(BINDING)}` },
  };
  for (const [form, texts] of Object.entries(forms)) {
    it(`are read from ${form}`, async () => expect(await parse(texts)).to.deep.equal([POLICY, BINDING]));
  }

  const allKinds = SOUND.map(({ kind }) => kind);
  it('may be of all six kinds', async () =>
    expect(await parse({ a: documents(...SOUND) }, allKinds)).to.deep.equal(SOUND));

  for (const flaw of FLAWS) {
    it(`are refused for ${flaw.problem}`, async () => {
      const object = flawed(flaw);
      const { message } = await rejection(parse({ 'a.yaml': dump(object) }, allKinds));
      expect(message).to.contain(`a.yaml: ${object.kind} "${object.metadata.name}": `).and.contain(flaw.problem);
    });
  }

  const named = (name) => ({ ...POLICY, metadata: { name } });
  const service = { ...WEBHOOKS.webhooks[0], clientConfig: { service: { namespace: 'a', name: 'b' } } };
  const refusals = {
    'a: ValidatingAdmissionPolicy "plain": metadata.name: must end with ".static.k8s.io"': { a: dump(named('plain')) },
    'b: ValidatingAdmissionPolicy "p.static.k8s.io" is also in a': { a: dump(POLICY), b: dump(POLICY) },
    'a: ValidatingAdmissionPolicyBinding "p.static.k8s.io": the policy "p.static.k8s.io" is not in this directory': {
      a: dump(BINDING),
    },
    'spec.paramKind: a policy in a file takes no params': {
      a: dump({ ...POLICY, spec: { ...POLICY.spec, paramKind: { apiVersion: 'v1', kind: 'ConfigMap' } } }),
    },
    'clientConfig.service: a file cannot name a Service': { a: dump({ ...WEBHOOKS, webhooks: [service] }) },
    'a: an object has kind "MutatingAdmissionPolicy"': { a: dump(MUTATING_POLICY) },
    'apiVersion "admissionregistration.k8s.io/v1beta1"': { a: dump({ ...POLICY, apiVersion: `${apiVersion}beta1` }) },
    'key "apiVersion" already set in map': { a: dump(POLICY) + dump(BINDING) },
    'a: invalid YAML: line 2': { a: 'a: 1\n b: 2' },
    'a: it holds something other than a Kubernetes object': { a: 'hello' },
    'a: it is not UTF-8 text': { a: Buffer.from(`\ufeff${both}`, 'utf16le') },
  };
  for (const [message, texts] of Object.entries(refusals)) {
    it(`are refused with: ${message}`, async () => {
      expect((await rejection(parse(texts, [...POLICY_KINDS, WEBHOOKS.kind]))).message).to.contain(message);
    });
  }
});

describe('admission from files', () => {
  let dir;
  beforeEach(async () => (dir = await mkdtemp(join(tmpdir(), 'admission-'))));
  afterEach(() => rm(dir, { recursive: true }));
  const write = (name, text) => writeFile(join(dir, name), text);

  describe('a directory of manifests', () => {
    let directory, log, registry, reloads, observer;
    const names = () =>
      directory
        .of(POLICY.kind)
        .objects()
        .map(({ metadata }) => metadata.name.split('.')[0]);
    const policy = (name) => dump({ ...POLICY, metadata: { name: `${name}.static.k8s.io` } });
    async function open() {
      [log, registry, reloads] = [recordingLogger(), new Registry(), 0];
      observer = { manifestsLoaded: manifestMetrics(registry) };
      directory = await ManifestDirectory.open({ plugin: 'P', path: dir, kinds: POLICY_KINDS, log });
      directory.of(POLICY.kind).onReload(() => reloads++);
    }
    async function poll(times) {
      for (let n = 0; n < times; n++) await directory.poll(observer);
    }

    it("follows a ConfigMap volume's links, and reads nothing else in it", async () => {
      for (const version of ['one', 'two']) {
        await mkdir(join(dir, `..${version}`));
        await write(`..${version}/p.YML`, policy(version));
      }
      await symlink('..one', join(dir, '..data'));
      await symlink('..data/p.YML', join(dir, 'p.YML'));
      await write('p.yaml~', 'a backup');
      await open();
      expect(names()).to.deep.equal(['one']);
      await symlink('..two', join(dir, '..data_tmp'));
      await rename(join(dir, '..data_tmp'), join(dir, '..data'));
      await poll(4);
      expect([names(), reloads]).to.deep.equal([['two'], 1]);
    });

    it('does not act on a file that is caught half written', async () => {
      await write('p.yaml', policy('one'));
      await open();
      await write('p.yaml', '');
      await poll(1);
      await write('p.yaml', policy('one'));
      await poll(2);
      expect([names(), reloads]).to.deep.equal([['one'], 0]);
    });

    it('keeps all the old rules while any file is bad, says so once, and takes the mended files', async () => {
      await write('a.yaml', policy('one'));
      await open();
      await write('a.yaml', policy('two'));
      await write('b.yaml', 'kind: [');
      await poll(4);
      expect(names()).to.deep.equal(['one']);
      expect(log.lines).to.deep.equal(['error: cannot reload admission manifests, so the previous ones stay in force']);
      await rm(join(dir, 'b.yaml'));
      await poll(2);
      expect(names()).to.deep.equal(['two']);
      const metrics = await registry.metrics();
      expect(metrics.match(/reloads_total\{.*/g)).to.deep.equal([
        'reloads_total{plugin="P",status="failure"} 1',
        'reloads_total{plugin="P",status="success"} 1',
      ]);
      expect(metrics.match(/last_config_info\{plugin="P",hash="sha256:\w{64}"\} 1/g)).to.have.length(1);
    });

    it('keeps the rules if the directory goes, and drops them if it is emptied', async () => {
      await write('a.yaml', policy('one'));
      await open();
      await rm(dir, { recursive: true });
      await poll(2);
      expect(names()).to.deep.equal(['one']);
      await mkdir(dir);
      await poll(2);
      expect(names()).to.deep.equal([]);
    });
  });

  describe('the configuration file', () => {
    const RUNNING = ['ValidatingAdmissionPolicy', 'ValidatingAdmissionWebhook', 'ResourceQuota'];
    const file = (...plugins) => dump({ apiVersion: V1, kind: 'AdmissionConfiguration', plugins });
    const webhooks = (settings) => ({
      name: 'ValidatingAdmissionWebhook',
      configuration: { apiVersion: V1, kind: 'WebhookAdmissionConfiguration', ...settings },
    });
    async function open(text, log = silentLogger) {
      await write('admission.yaml', text);
      return openConfiguration(join(dir, 'admission.yaml'), RUNNING, log);
    }

    it('gives each plugin what is inline or in a file beside it, and warns of the entries that it does not use', async () => {
      await mkdir(join(dir, 'policies'));
      await write('policies/p.yaml', documents(POLICY, BINDING));
      const staticManifestsDir = join(dir, 'policies');
      await write(
        'own.yaml',
        dump({ apiVersion: V1, kind: 'ValidatingAdmissionPolicyConfiguration', staticManifestsDir }),
      );
      await write('kubeconfig', 'users: [{ name: "*", user: { token: abc } }]');
      const log = recordingLogger();
      const text = file(
        { name: 'ValidatingAdmissionPolicy', path: 'own.yaml' },
        webhooks({ kubeConfigFile: join(dir, 'kubeconfig') }),
        { name: 'PodSecurity', path: 'missing.yaml' },
      );
      const configuration = await open(`\ufeff${text.replaceAll('\n', '\r\n')}`, log);
      expect(configuration.manifestsOf('validatingadmissionpolicies').objects()).to.deep.equal([POLICY]);
      expect(configuration.manifestsOf('validatingadmissionpolicybindings').objects()).to.deep.equal([BINDING]);
      expect(await configuration.loginsOf('ValidatingAdmissionWebhook')('a:1').credentials.current()).to.include({
        token: 'abc',
      });
      expect(configuration.loginsOf('MutatingAdmissionWebhook')).to.equal(undefined);
      expect(log.lines).to.deep.equal(['warn: this server does not use the configuration of these admission plugins']);
    });

    it('says which resources need a quota', async () => {
      const limitedResources = [
        { apiGroup: 'a.test', resource: 'lamps', matchContains: ['count/'] },
        { apiGroup: 'a.test', resource: 'desks', matchContains: ['storage'] },
      ];
      const configuration = { apiVersion: V1, kind: 'ResourceQuotaConfiguration', limitedResources };
      const { requiredQuota } = await open(file({ name: 'ResourceQuota', configuration }));
      expect(['lamps', 'desks', 'rugs'].map((plural) => requiredQuota({ group: 'a.test', plural }))).to.deep.equal([
        'count/lamps.a.test',
        undefined,
        undefined,
      ]);
    });

    const refusals = {
      'DIR/admission.yaml: it must hold one document, and holds 0': () => '',
      'DIR/admission.yaml: it must hold one document, and holds 2': () => `${file()}---\n${file()}`,
      [`DIR/admission.yaml: its apiVersion and kind must be "${V1} AdmissionConfiguration", and are "v1 Config"`]: () =>
        'apiVersion: v1\nkind: Config',
      'DIR/admission.yaml: plugins: "ValidatingAdmissionWebhook" is there twice': () => file(webhooks(), webhooks()),
      'DIR/admission.yaml: ValidatingAdmissionWebhook: unknown field "kubeconfigFile"': () =>
        file(webhooks({ kubeconfigFile: '/a' })),
      'DIR/admission.yaml: ValidatingAdmissionWebhook: staticManifestsDir: must be an absolute path': () =>
        file(webhooks({ staticManifestsDir: 'rules' })),
      "ENOENT: no such file or directory, scandir 'DIR/none'": () =>
        file(webhooks({ staticManifestsDir: join(dir, 'none') })),
      "DIR/none: ENOENT: no such file or directory, open 'DIR/none'": () =>
        file(webhooks({ kubeConfigFile: join(dir, 'none') })),
    };
    for (const [message, text] of Object.entries(refusals)) {
      it(`is refused with: ${message}`, async () => {
        expect((await rejection(open(text()))).message.replaceAll(dir, 'DIR')).to.equal(
          `cannot use --admission-control-config-file: ${message}`,
        );
      });
    }
  });
});
