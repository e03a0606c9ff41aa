import { expect } from 'chai';
import { spawnSync } from 'node:child_process';
import { Scheme } from '../../../src/apiserver/index.js';
import { narrow, roundtripFuzz } from '../../../src/testing/index.js';
import { readSettings } from '../../../src/testing/roundtrip/settings.js';
import { kinds } from '../../fixtures/apis/generated/index.js';
import { spoiled, withFault } from './planted.js';

const NO_SETTINGS = { FUZZ_SEED: '', FUZZ_RUNS: '', FUZZ_ONLY: '' };

/** The tests that the suite declares in an environment, by id. */
function declared(environment, options) {
  const [tests, original] = [new Map(), process.env];
  process.env = { ...original, ...NO_SETTINGS, ...environment };
  try {
    roundtripFuzz({ it: (name, body) => tests.set(name.split(':')[0], body), progress() {}, ...options });
  } finally {
    process.env = original;
  }
  return tests;
}

function messageFrom(test) {
  try {
    test();
  } catch (error) {
    return error.message;
  }
}

describe('roundtripFuzz', () => {
  const roundRating = ({ spec }) => (spec.rating &&= Math.round(spec.rating));
  const rounding = withFault(kinds.Author, (real) => ({ fromHub: spoiled(real.fromHub, roundRating) }));
  const scheme = new Scheme([rounding]);
  const LOSSLESS = 'Author/v1beta1/lossless';

  it('declares seven properties for the version that FUZZ_ONLY names', () => {
    expect([...declared({ FUZZ_ONLY: 'Author/v1' }, { scheme }).keys()]).to.deep.equal(
      ['lossless', 'from-hub', 'to-hub', 'copy', 'fixed-point', 'defaults', 'protobuf'].map(
        (name) => `Author/v1/${name}`,
      ),
    );
  });

  it('fails in the same words when it is replayed as the failure says', () => {
    const message = messageFrom(declared({ FUZZ_SEED: '99' }, { scheme }).get(LOSSLESS));
    expect(message).to.contain('Problem: spec.rating was ');
    const assignments = /^Replay: (.*) npm test$/m.exec(message)[1].split(' ');
    const replayed = declared(Object.fromEntries(assignments.map((text) => text.split('='))), { scheme });
    expect([...replayed.values()].map(messageFrom)).to.deep.equal([message]);
  });

  it('says which property it is at, from the first object on', () => {
    const lines = [];
    declared({ FUZZ_ONLY: 'Author/v1', FUZZ_RUNS: '1' }, { scheme, progress: (line) => lines.push(line) }).get(
      'Author/v1/copy',
    )();
    expect(lines[0]).to.equal('Fuzzing Author/v1/copy (4 of 7): object 1');
  });

  it('shrinks a failure among the objects that an earlier property drew', () => {
    const tests = declared({}, { scheme });
    tests.get('Author/hub/copy')();
    const message = messageFrom(tests.get(LOSSLESS));
    expect(message).to.contain('Problem: spec.rating was ');
    expect(message).to.equal(messageFrom(declared({}, { scheme }).get(LOSSLESS)));
  });

  it('passes once the hub is narrowed to what the version can hold', () => {
    const narrowings = [narrow(rounding, { repair: roundRating })];
    expect(messageFrom(declared({}, { scheme, narrowings }).get(LOSSLESS))).to.equal(undefined);
  });

  it('refuses a narrowing that it would not use', () => {
    const narrowing = narrow(rounding, {});
    expect(() => declared({}, { scheme, narrowings: [narrowing, narrowing] })).to.throw('Author is narrowed twice');
    expect(() => declared({}, { scheme, narrowings: [narrow(kinds.Shelf, {})] })).to.throw(
      'Shelf is narrowed, but is not in the scheme',
    );
  });

  it('refuses a number of runs that would test nothing', () => {
    expect(() => readSettings({ FUZZ_RUNS: '0' }, 'npm test')).to.throw(
      'FUZZ_RUNS must be a whole number from 1 to 2147483647, and is "0"',
    );
  });
});

describe('npm run fuzz', () => {
  it('runs the one property that a replay names', function () {
    this.timeout(120_000);
    const env = { ...process.env, FUZZ_SEED: '5', FUZZ_RUNS: '50', FUZZ_ONLY: 'Author/v1/lossless' };
    const { status, stdout, stderr } = spawnSync('npm', ['run', 'fuzz'], { env, encoding: 'utf8' });
    expect(stderr).to.contain('Fuzzing with FUZZ_SEED=5 FUZZ_RUNS=50');
    expect(stdout).to.contain('Author/v1/lossless').and.contain(' 1 passing');
    expect(status).to.equal(0);
  });
});
