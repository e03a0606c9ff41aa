import { expect } from 'chai';
import { kinds } from '../../fixtures/apis/generated/index.js';
import { failureOf, shelfWithSpoiled, spoiled, withFault } from './planted.js';

const problemIn = (kind, id) => failureOf(kind, id)?.problem;

const withDefaulter = (more) =>
  withFault(kinds.Shelf, (real) => ({
    setDefaults(shelf) {
      real.setDefaults(shelf);
      if (shelf.spec) more(shelf.spec);
    },
  }));

describe('the roundtrip fuzz, given a fault', () => {
  describe('in what a trip keeps', () => {
    it('names a dropped field, the smallest object that shows it, and the command that replays it', () => {
      const kind = shelfWithSpoiled('fromHub', ({ spec }) => delete spec.keeper);
      const { object, ...words } = failureOf(kind, 'Shelf/v1beta1/lossless');
      expect(object.metadata).to.have.keys('name', 'namespace');
      expect(object.spec).to.have.keys('title', 'curator', 'access', 'capacity');
      expect(words).to.deep.equal({
        title: 'Shelf/v1beta1/lossless: hub -> version -> bytes -> hub loses nothing',
        problem: 'spec.curator was "" and became absent',
        replay: 'FUZZ_SEED=7 FUZZ_RUNS=100 FUZZ_ONLY=Shelf/v1beta1/lossless npm run fuzz',
      });
    });

    it('catches a conversion that takes 0 for absent', () => {
      const kind = shelfWithSpoiled('toHub', ({ spec }) => spec.location && (spec.location.floor ||= undefined));
      expect(problemIn(kind, 'Shelf/v1beta1/lossless')).to.equal('spec.location.floor was 0 and became absent');
    });

    it('catches a conversion that loses the key __proto__', () => {
      const kind = shelfWithSpoiled('toHub', ({ spec }) => (spec.loans &&= Object.assign({}, spec.loans)));
      expect(problemIn(kind, 'Shelf/v1beta1/lossless')).to.match(/^spec\.loans\.__proto__ was {.*} and became absent$/);
    });

    it('catches a conversion that drops a repeated item', () => {
      const kind = shelfWithSpoiled('toHub', ({ spec }) => (spec.notices &&= [...new Set(spec.notices)]));
      expect(problemIn(kind, 'Shelf/v1beta1/lossless')).to.equal('spec.notices[1] was "" and became absent');
    });

    it('catches a conversion that writes a field which the version lacks', () => {
      const kind = shelfWithSpoiled('fromHub', ({ spec }) => (spec.colour = 'red'));
      expect(problemIn(kind, 'Shelf/v1beta1/lossless')).to.equal(
        'v1beta1 does not decode: unknown field "spec.colour"',
      );
    });

    it('catches a trip with no fixed point', () => {
      const kind = shelfWithSpoiled('toHub', ({ spec }) => (spec.curator = `${spec.curator ?? ''}!`));
      expect(problemIn(kind, 'Shelf/v1beta1/fixed-point')).to.equal('spec.keeper was "!" and became "!!"');
    });

    it('lets the first trip put an object in order', () => {
      const kind = shelfWithSpoiled('toHub', ({ spec }) => spec.notices?.sort());
      expect(problemIn(kind, 'Shelf/v1beta1/fixed-point')).to.equal(undefined);
    });
  });

  describe('in a defaulter', () => {
    it('catches one that is not idempotent', () => {
      const kind = withDefaulter((spec) => (spec.notices = [...(spec.notices ?? []), 'Quiet']));
      expect(problemIn(kind, 'Shelf/v1beta1/defaults')).to.equal('spec.notices[1] was absent and became "Quiet"');
    });

    it('catches one that counts on a required field', () => {
      const kind = withDefaulter((spec) => (spec.keeper ??= spec.title.trim()));
      expect(problemIn(kind, 'Shelf/v1beta1/defaults')).to.equal(
        "Cannot read properties of undefined (reading 'trim')",
      );
    });

    it('catches one that hands every object the same list', () => {
      const notices = ['Quiet'];
      const kind = withDefaulter((spec) => (spec.notices ??= notices));
      expect(problemIn(kind, 'Shelf/v1beta1/defaults')).to.equal('spec.notices is shared between two results');
    });
  });

  describe('in memory', () => {
    for (const [name, property] of Object.entries({ toHub: 'to-hub', fromHub: 'from-hub', copy: 'copy' })) {
      it(`catches a ${name} that shares a list with its input`, () => {
        const kind = shelfWithSpoiled(name, (to, from) => (to.spec.tags = from.spec.tags));
        expect(problemIn(kind, `Shelf/v1beta1/${property}`)).to.equal('spec.tags is shared with the input');
      });
    }

    it('catches a copy of the hub that is shallow far down', () => {
      const copy = spoiled(kinds.Shelf.copy, (to, { spec }) => (to.spec.books &&= [...spec.books]));
      expect(problemIn({ ...kinds.Shelf, copy }, 'Shelf/hub/copy')).to.equal('spec.books[0] is shared with the input');
    });

    it('catches a copy that leaves a field out', () => {
      const kind = shelfWithSpoiled('copy', (to) => delete to.status);
      expect(problemIn(kind, 'Shelf/v1beta1/copy')).to.equal('status was {} and became absent');
    });

    it('catches a conversion that changes its input', () => {
      const kind = shelfWithSpoiled('fromHub', (_to, from) => delete from.status);
      expect(problemIn(kind, 'Shelf/v1beta1/from-hub')).to.equal(
        'the input was changed: status was {} and became absent',
      );
    });
  });
});
