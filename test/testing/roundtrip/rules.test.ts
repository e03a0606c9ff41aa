import { expect } from 'chai';
import fc from 'fast-check';
import { hubObjects, narrow, versionedObjects } from '../../../src/testing/index.js';
import { useScratchApis } from '../../codegen/scratch-api.js';
import { withCore } from '../../core/workloads.js';
import { failureOf, spoiled } from './planted.js';

const API = withCore(`
  export interface Lamp extends HubObject { spec: LampSpec }
  /**
   * @rule self.min <= self.max
   * @rule [has(self.a), has(self.b), has(self.c)].exists_one(x, x)
   */
  export interface LampSpec {
    min: number;
    max: number;
    a?: boolean;
    b?: boolean;
    c?: boolean;
    /** @default "E27" */
    socket?: string;
    /** @rule self == oldSelf */
    serial: string;
  }

  export interface Link extends HubObject {
    /** @rule self.startsWith('https://') */
    url: string;
    visits?: number;
  }

  export interface Plug extends HubObject {
    /** @minProperties 1 */
    naming?: { template?: string };
    /** @pattern ^(?i)abc$ */
    anyCase?: string;
    /** @pattern ^example\\.com$ */
    domain?: string;
  }

  export interface App extends HubObject { template: core.PodTemplateSpec }`);

const withFromHub = (kind, spoil) => ({
  ...kind,
  versions: kind.versions.map((version) => ({ ...version, fromHub: spoiled(version.fromHub, spoil) })),
});

describe('the roundtrip fuzz, on a version that is its own hub', function () {
  this.timeout(60_000);
  const scratch = useScratchApis();
  let kinds;
  before(async () => ({ kinds } = await scratch.generate(API)));

  it('passes with a rule that chance hardly ever meets', () => {
    expect(failureOf(kinds.Link, 'Link/v1/lossless')).to.equal(undefined);
  });

  it('does not ask a field to vary further than its markers let it', () => {
    expect(failureOf(kinds.Plug, 'Plug/v1/lossless')).to.equal(undefined);
  });

  it('passes a conversion that relies on the rules, and an optional field with a default', () => {
    const kind = withFromHub(kinds.Lamp, ({ spec }) => {
      spec.max = Math.max(spec.min, spec.max);
      if (spec.a !== undefined) delete spec.b;
    });
    expect(failureOf(kind, 'Lamp/v1/lossless')).to.equal(undefined);
  });

  it('shows a fault on an object that keeps the rules', () => {
    const kind = withFromHub(kinds.Lamp, ({ spec }) => delete spec.c);
    const { problem, object } = failureOf(kind, 'Lamp/v1/lossless');
    expect(problem).to.equal('spec.c was false and became absent');
    expect(object.spec).to.have.keys('min', 'max', 'c', 'socket', 'serial');
    expect(object.spec.min).to.be.at.most(object.spec.max);
  });

  it('lets no rule hide a fault, and finds the fault once objects are made to keep the rule', () => {
    const kind = withFromHub(kinds.Link, (link) => (link.visits ||= undefined));
    expect(failureOf(kind, 'Link/v1/lossless').problem).to.match(
      /^too few objects are valid: .* breaks a rule \(url: .*startsWith.*\): make objects keep it, with narrow\(\)$/,
    );
    const narrowing = narrow(kind, { repair: (link) => (link.url = `https://${link.url}`) });
    expect(failureOf(kind, 'Link/v1/lossless', narrowing).problem).to.equal('visits was 0 and became absent');
  });

  it("gives an author's own tests objects that keep the rules", () => {
    for (const objects of [hubObjects(kinds.Lamp), versionedObjects(kinds.Lamp, kinds.Lamp.versions[0])]) {
      for (const { spec } of fc.sample(objects, { seed: 1, numRuns: 20 })) {
        expect(spec.min).to.be.at.most(spec.max);
        expect(['a', 'b', 'c'].filter((name) => name in spec)).to.have.length(1);
      }
    }
  });

  it('varies every field of a pod template', () => {
    expect(failureOf(kinds.App, 'App/v1/lossless')).to.equal(undefined);
  });

  it('finds the loss of one value of an enum, far down in a pod template', () => {
    const kind = withFromHub(kinds.App, ({ template }) => {
      for (const { lifecycle } of template.spec?.ephemeralContainers ?? []) {
        if (lifecycle?.stopSignal === 'SIGUSR2') delete lifecycle.stopSignal;
      }
    });
    expect(failureOf(kind, 'App/v1/lossless').problem).to.equal(
      'template.spec.ephemeralContainers[0].lifecycle.stopSignal was "SIGUSR2" and became absent',
    );
  });
});
