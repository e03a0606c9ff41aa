import { expect } from 'chai';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Deployment, EventsEvent } from '../../src/core/index.js';
import { builtInKinds, coreNode, schemaOf } from '../../src/core/schemas.js';
import { VersionCodec } from '../../src/machinery/codec/version-codec.js';
import { decodeAnyNumbers } from '../../src/machinery/codec/unfit-numbers.js';
import { SchemaNode } from '../../src/machinery/scheme/schema.js';
import { useScratchApis } from '../codegen/scratch-api.js';
import { withCore } from './workloads.js';

describe("a kind that holds Kubernetes' types", () => {
  const scratch = useScratchApis();
  let folder, kinds, spec;

  before(async () => {
    folder = scratch.create(
      withCore(`
        export interface Sidecar extends core.Container { always?: boolean }
        export interface Port extends core.ContainerPort { public?: boolean }
        export interface App extends HubObject { spec: AppSpec }
        export interface AppSpec {
          template?: core.PodTemplateSpec;
          sidecar?: Sidecar;
          port?: Port;
          /** @default {"limits": {"cpu": "1"}} */
          resources: core.ResourceRequirements;
          sizes?: core.Quantity[];
          /** @pattern ^\\w+$ */
          target?: core.IntOrString;
        }
        export interface Note extends HubObject { text: string }`),
    );
    ({ kinds } = await scratch.load(folder));
    spec = SchemaNode.of(kinds.App.versions[0].schema).child('spec');
  });

  it('has little generated code', () => {
    const files = readdirSync(join(folder, 'generated'), { recursive: true }).filter((file) => file.endsWith('.ts'));
    const text = files.map((file) => readFileSync(join(folder, 'generated', file), 'utf8')).join('');
    expect(text).to.contain('PodTemplateSpec').and.not.contain('nodeAffinity');
  });

  it('has the schemas of just the types that it holds', () => {
    const coreTypesOf = (kind) => Object.keys(kind.hubSchema.definitions).filter((name) => name.includes('builtin'));
    expect(coreTypesOf(kinds.App)).to.include('io.k8s.builtin.NodeAffinity').and.not.include('io.k8s.builtin.Pod');
    expect(coreTypesOf(kinds.Note)).to.deep.equal([]);
  });

  it('keeps the merge keys and defaults of a type that it extends', () => {
    expect(spec.child('sidecar').child('ports').schema).to.deep.equal(coreNode('Container.ports').schema);
    const app = { spec: { sidecar: { name: 'a', ports: [{ containerPort: 1 }] }, port: { containerPort: 2 } } };
    kinds.App.versions[0].setDefaults(app);
    expect(app.spec).to.deep.equal({
      sidecar: { name: 'a', ports: [{ containerPort: 1, protocol: 'TCP' }] },
      port: { containerPort: 2, protocol: 'TCP' },
      resources: { limits: { cpu: '1' } },
    });
  });

  it("has one pattern for a quantity, in its own fields and in Kubernetes'", () => {
    expect(spec.child('sizes').items.schema.pattern).to.equal(
      coreNode('ResourceRequirements.limits').values.schema.pattern,
    );
  });

  it("takes any number for a quantity, from a client or a webhook, and for no other field's integer", () => {
    const codec = new VersionCodec(kinds.App, kinds.App.versions[0]);
    const sent = () => ({ spec: { sizes: [0.5, 2, -1.25, 1e-7, 1e18] } });
    const sizes = ['500m', 2, '-1250m', '100e-9', '1E'];
    expect(codec.decode(sent()).object.spec.sizes).to.deep.equal(sizes);
    expect(decodeAnyNumbers(codec, sent()).object.spec.sizes).to.deep.equal(sizes);
    expect(() => codec.decode({ spec: { target: 0.5 } })).to.throw('spec.target must be integer or string, and is 0.5');
  });

  it('is refused, by name, where its markers do not fit them', () => {
    const problems = scratch.problemsIn(
      withCore(`export interface App extends HubObject {
        /** @default {"limit": {}} */
        a?: core.ResourceRequirements;
        /** @default {"value": "x"} */
        b?: core.EnvVar;
        /** @listType set */
        c?: core.EnvVar[];
        /**
         * @listType map
         * @listMapKeys key colour
         */
        d?: core.Toleration[];
        /** @maxLength 3 */
        e?: core.PodSpec;
      }`),
    );
    expect(problems.map((problem) => problem.replace(/^\S+ /, ''))).to.have.members([
      'the @default of App.a does not fit: it.limit: field not declared in schema',
      'the @default of App.b does not fit: it.name: Required value',
      'App.c: @listType set needs items that are scalar or atomic',
      'App.d: the key key is optional in Toleration: extend that type, and declare key as required',
      'App.d: the key colour is not a field of Toleration',
      '@maxLength applies only to a string',
    ]);
  });
});

describe('the built-in kinds', () => {
  it('say where they are served', () => {
    expect(builtInKinds).to.include(Deployment);
    expect(Deployment).to.deep.equal({
      apiVersion: 'apps/v1',
      kind: 'Deployment',
      plural: 'deployments',
      namespaced: true,
      shortNames: ['deploy'],
      subresources: ['scale', 'status'],
    });
  });

  it('each have a schema, also where two groups share a name', () => {
    expect(builtInKinds.filter((kind) => !schemaOf(kind))).to.deep.equal([]);
    expect(SchemaNode.of(schemaOf(EventsEvent)).schema.properties).to.have.property('regarding');
    expect(schemaOf({ apiVersion: 'apps/v2', kind: 'Deployment' })).to.equal(undefined);
  });
});
