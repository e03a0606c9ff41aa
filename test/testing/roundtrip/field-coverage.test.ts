import { expect } from 'chai';
import { ConversionRefused, fieldError } from '../../../src/apiserver/index.js';
import { narrow } from '../../../src/testing/index.js';
import { slotsOfKind } from '../../../src/testing/roundtrip/generators/objects.js';
import { FieldCoverage } from '../../../src/testing/roundtrip/field-coverage.js';
import { kinds } from '../../fixtures/apis/generated/index.js';
import { failureOf, spoiled, withFault } from './planted.js';

describe('the check that every field varied', () => {
  function repair({ spec }) {
    delete spec.born;
    spec.active &&= false;
    spec.rating ??= 3;
  }

  it('fails for a field that is never set, never changes or is never left out', () => {
    expect(failureOf(kinds.Author, 'Author/hub/copy', narrow(kinds.Author, { repair })).problem).to.equal(
      'not every field varied: spec.born was never set; spec.active was only ever false; spec.rating was never left out',
    );
  });

  it('passes over pinned fields', () => {
    const narrowing = narrow(kinds.Author, { repair, pinned: ['spec.born', 'spec.active', 'spec.rating'] });
    expect(failureOf(kinds.Author, 'Author/hub/copy', narrowing)).to.equal(undefined);
  });

  it('does not count objects that the server would refuse', () => {
    const refuseActive = ({ spec }) => {
      if (spec.active) throw new ConversionRefused(fieldError.forbidden('spec.active', 'too lively'));
    };
    const kind = withFault(kinds.Author, (real) => ({ toHub: spoiled(real.toHub, refuseActive) }));
    expect(failureOf(kind, 'Author/v1beta1/copy').problem).to.equal(
      'not every field varied: spec.active was only ever false',
    );
  });

  it('wants every value of an enum, and looks inside lists and maps', () => {
    const coverage = new FieldCoverage(slotsOfKind(kinds.Shelf));
    coverage.record({ spec: { access: 'Public', books: [{ isbn: '1' }], loans: { ann: { renewals: 0 } } } });
    coverage.record({ spec: { access: 'Staff', books: [{ isbn: '1' }], loans: { bob: { renewals: 0 } } } });
    expect(coverage.gaps([]).map(({ complaint }) => complaint)).to.include.members([
      'spec.access was only ever "Public" or "Staff"',
      'spec.books[*].isbn was only ever "1"',
      'spec.loans[*].renewals was only ever 0',
    ]);
  });
});
