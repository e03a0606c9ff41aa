import { expect } from 'chai';
import { decodeContent, encodeContent, isComplete } from '../../../src/apiserver/certificates/secret/content.js';
import { LIFETIMES, planSecret, shouldSwitchTo } from '../../../src/apiserver/certificates/secret/plan.js';
import { applyPlan } from '../../../src/apiserver/certificates/secret/secret.js';

const MINUTE = 60_000;
const DAY = 24 * 60 * MINUTE;
const START = Date.UTC(2030, 0, 1);
const EMPTY = { bundle: [] };

const at = (ms, rest = {}) => ({
  nowMs: START + ms,
  lifetimes: LIFETIMES,
  host: 'api.shop.svc',
  remembered: undefined,
  serving: undefined,
  published: [],
  trustedSinceMs: new Map(),
  ...rest,
});
const next = (stored, situation) => applyPlan(planSecret(stored, situation), situation);
const serving = ({ leaf }, ms = 0) => ({ serving: { leaf, sinceMs: START + ms } });
const trusted = ({ authority }, ms) => ({
  trustedSinceMs: new Map([[authority.certificate.fingerprint256, START + ms]]),
});

describe('the plan for the serving certificate', () => {
  /** The day on which the first CA is due. */
  const DUE = 2920 * DAY;
  let first, other, aged, announced, switched;
  before(async () => {
    first = await next(EMPTY, at(0));
    other = await next(EMPTY, at(0));
    aged = await next(first, at(DUE - DAY));
    announced = await next(aged, at(DUE));
    switched = await next(announced, at(DUE + 5 * MINUTE, trusted(announced, DUE)));
  });

  /** The plan, with each CA named for the material in which it first appears. */
  function plan(stored, situation) {
    const names = new Map(
      Object.entries({ first, other, announced }).map(([name, made]) => [made.authority.certificate.subject, name]),
    );
    const { bundle, authority, leaf } = planSecret(stored, situation);
    return {
      bundle: bundle.map(({ subject }) => names.get(subject)),
      authority: authority === 'new' ? 'new' : names.get(authority.certificate.subject),
      leaf: leaf === 'new' ? 'new' : `by ${names.get(leaf.issuer.subject)}`,
    };
  }

  it('fills an empty Secret with a CA for ten years and a certificate for one, both an hour old', () => {
    const { authority, leaf } = first;
    expect([authority.certificate.validTo, leaf.certificate.validFrom, leaf.certificate.validTo]).to.eql([
      'Dec 30 00:00:00 2039 GMT',
      'Dec 31 23:00:00 2029 GMT',
      'Jan  1 00:00:00 2031 GMT',
    ]);
    expect([leaf.certificate.subjectAltName, leaf.certificate.ca]).to.eql(['DNS:api.shop.svc', false]);
  });

  it('renews the certificate 120 days before its end, and no sooner', () => {
    expect(plan(first, at(245 * DAY - 1))).to.eql({ bundle: ['first'], authority: 'first', leaf: 'by first' });
    expect(plan(first, at(245 * DAY))).to.eql({ bundle: ['first'], authority: 'first', leaf: 'new' });
  });

  it('replaces a certificate for another Service', () => {
    expect(plan(first, at(0, { host: 'api.mall.svc' }))).to.eql({ bundle: ['first'], authority: 'first', leaf: 'new' });
  });

  it('adds a CA two years before the old one ends, and keeps the certificate', () => {
    expect(plan(aged, at(DUE - 1)).authority).to.equal('first');
    expect(plan(aged, at(DUE))).to.eql({ bundle: ['first'], authority: 'new', leaf: 'by first' });
  });

  it('signs with the new CA only once every APIService has had it for five minutes', () => {
    const leafAt = (ms, rest) => plan(announced, at(DUE + ms, rest)).leaf;
    expect(leafAt(DAY)).to.equal('by first');
    expect(leafAt(5 * MINUTE - 1, trusted(announced, DUE))).to.equal('by first');
    expect(leafAt(5 * MINUTE, trusted(announced, DUE))).to.equal('new');
  });

  it('signs with an unpublished CA once the certificate has expired anyway', () => {
    expect(plan(announced, at(DUE + 364 * DAY)).leaf).to.equal('new');
  });

  it('drops the old CA only after an hour of serving under the new one', () => {
    const bundleAt = (ms, material) => plan(switched, at(DUE + ms, serving(material, DUE))).bundle;
    expect(bundleAt(60 * MINUTE - 1, switched)).to.eql(['announced', 'first']);
    expect(bundleAt(DAY, aged)).to.eql(['announced', 'first']);
    expect(bundleAt(60 * MINUTE, switched)).to.eql(['announced']);
    expect(plan(announced, at(DUE + DAY, serving(aged))).bundle).to.eql(['announced', 'first']);
  });

  it('starts afresh when everything has expired', () => {
    expect(plan(first, at(4000 * DAY))).to.eql({ bundle: [], authority: 'new', leaf: 'new' });
  });

  it('puts a wiped Secret back from memory', () => {
    const expected = { bundle: ['first'], authority: 'first', leaf: 'by first' };
    expect(plan(EMPTY, at(0, { remembered: first }))).to.eql(expected);
  });

  it('keeps the published CAs when it fills a Secret, and at no other time', () => {
    const situation = at(0, { published: [...other.bundle, ...other.bundle] });
    expect(plan(EMPTY, situation)).to.eql({ bundle: ['other'], authority: 'new', leaf: 'new' });
    expect(plan(first, situation).bundle).to.eql(['first']);
  });

  it('adds the CA that it serves under to a Secret that was replaced', () => {
    expect(plan(other, at(0, { remembered: first, ...serving(first) }))).to.eql({
      bundle: ['other', 'first'],
      authority: 'other',
      leaf: 'by other',
    });
  });

  it('switches at once under the same CA, unless the certificate is not yet valid', async () => {
    const { leaf } = await next(first, at(250 * DAY));
    expect([250, 249].map((days) => shouldSwitchTo(leaf, at(days * DAY, serving(first))))).to.eql([true, false]);
  });

  it('switches to another CA once that has settled, or its own certificate has expired', () => {
    const switchesAt = (ms, rest) => shouldSwitchTo(other.leaf, at(ms, { ...serving(first), ...rest }));
    const since = trusted(other, 0);
    const answers = [switchesAt(DAY), switchesAt(MINUTE, since), switchesAt(5 * MINUTE, since), switchesAt(365 * DAY)];
    expect(answers).to.eql([false, false, true, true]);
  });

  it('reads back what it wrote', () => {
    expect(encodeContent(decodeContent(encodeContent(announced)))).to.eql(encodeContent(announced));
  });

  for (const key of ['ca.crt', 'ca.key', 'tls.crt', 'tls.key']) {
    it(`sees damage when ${key} is missing, garbled or from another Secret`, () => {
      const garbled = btoa('-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----');
      const values = [encodeContent(first)[key], undefined, '', garbled, encodeContent(other)[key]];
      const verdicts = values.map((value) => isComplete(decodeContent({ ...encodeContent(first), [key]: value })));
      expect(verdicts).to.eql([true, false, false, false, false]);
    });
  }
});
