import { expect } from 'chai';
import { checkFit } from '../../../../src/apiserver/commands/doctor/checks/fit.js';
import { ok } from '../../../../src/apiserver/commands/doctor/finding.js';

describe("doctor's advice before an install", () => {
  it('names no manifests for an API that has given none', async () => {
    const installation = { api: { name: 'lamps' }, groups: [], get: () => Promise.resolve({ items: [{}] }) };
    expect(await checkFit(installation)).to.deep.equal([ok('1 control-plane node', "apply the server's manifests")]);
  });
});
