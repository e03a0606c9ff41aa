import { expect } from 'chai';
import { choosePlugins, startAdmission } from '../../../src/apiserver/admission/chain.js';

describe('the choice of admission plugins', () => {
  const own = [{ name: 'Usual' }, { name: 'Extra', offByDefault: true }];
  const chosen = (enableAdmissionPlugins, disableAdmissionPlugins) =>
    choosePlugins(own, { enableAdmissionPlugins, disableAdmissionPlugins }).map(({ name }) => name);
  const CLUSTER_RULES = [
    'MutatingAdmissionPolicy',
    'MutatingAdmissionWebhook',
    'ValidatingAdmissionPolicy',
    'ValidatingAdmissionWebhook',
  ];

  it("runs Kubernetes' plugins around the API's own by default", () => {
    expect(chosen([], [])).to.deep.equal(['NamespaceLifecycle', 'Usual', ...CLUSTER_RULES, 'ResourceQuota']);
  });

  it('follows the flags, in its own order', () => {
    expect(chosen(['ResourceQuota', 'Extra'], ['Usual', ...CLUSTER_RULES])).to.deep.equal([
      'NamespaceLifecycle',
      'Extra',
      'ResourceQuota',
    ]);
  });

  it('refuses an unknown name, and one in both flags', () => {
    expect(() => chosen([], ['Usal'])).to.throw(
      'there is no admission plugin "Usal"; choose from NamespaceLifecycle, Usual,',
    );
    expect(() => chosen(['Usual'], ['Usual'])).to.throw('Usual is in both');
  });

  it('refuses writes, and is not ready, until a plugin has read the cluster', () => {
    let hasSynced = false;
    const slow = { name: 'Slow', start: () => ({ validate: () => 'ran', hasSynced: () => hasSynced }) };
    const admission = startAdmission([slow], {});
    expect(admission.hasSynced()).to.equal(false);
    expect(() => admission.plugins[0].validate({}))
      .to.throw('Slow has not read')
      .with.property('code', 503);
    hasSynced = true;
    expect([admission.hasSynced(), admission.plugins[0].validate({})]).to.deep.equal([true, 'ran']);
  });

  it('stays ready, but refuses writes, while a plugin reads the cluster again', () => {
    let hasSynced = true;
    const admission = startAdmission(
      [{ name: 'Slow', start: () => ({ validate() {}, hasSynced: () => hasSynced }) }],
      {},
    );
    expect(admission.hasSynced()).to.equal(true);
    hasSynced = false;
    expect(admission.hasSynced()).to.equal(true);
    expect(() => admission.plugins[0].validate({})).to.throw('name the permission that it lacks');
  });
});
