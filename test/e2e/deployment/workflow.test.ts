import { expect } from 'chai';
import { inCheckout } from '../../../hack/checkout.js';
import { programs } from '../../../src/testing/programs/catalog.js';
import { Child } from '../../../src/testing/programs/child.js';
import { usePrograms } from '../support/programs.js';

describe("the image's workflow", () => {
  const paths = usePrograms(programs.actionlint);

  it('passes actionlint', async () => {
    const outcome = await new Child([paths.actionlint, inCheckout('.github/workflows/image.yaml')]).ended;
    expect(outcome).to.deep.equal({ code: 0, stdout: '', stderr: '' });
  });
});
