import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect } from 'chai';
import { load as loadYaml } from 'js-yaml';
import { lampApi, useScratchApis } from './scratch-api.js';

const entryPoint = (name) => JSON.stringify(fileURLToPath(new URL(`../../src/${name}/index.js`, import.meta.url)));
const importing = (names, from = 'apiserver') => ({ hub: `import type { ${names} } from ${entryPoint(from)};` });

describe("the library's Condition in an API", () => {
  const { create, load, problemsIn } = useScratchApis();

  for (const from of ['apiserver', 'client']) {
    it(`has the limits of metav1.Condition when it is imported from the ${from}`, async () => {
      const folder = create(lampApi('conditions?: Condition[]', undefined, importing('Condition', from)));
      await load(folder);
      const crd = loadYaml(readFileSync(join(folder, 'generated/crds.yaml'), 'utf8'));
      const { items } = crd.spec.versions[0].schema.openAPIV3Schema.properties.spec.properties.conditions;
      expect(items.required).to.deep.equal(['type', 'status', 'lastTransitionTime', 'reason', 'message']);
      expect(items.properties.type).to.include({ maxLength: 316 });
      expect(items.properties.type.pattern).to.contain('*/)?');
      expect(items.properties.status.enum).to.deep.equal(['True', 'False', 'Unknown']);
    });
  }

  it("leaves an API's own Condition as the API declares it", async () => {
    const folder = create(lampApi('a: Condition', undefined, { hub: 'export interface Condition { worn: boolean }' }));
    await load(folder);
    const crd = loadYaml(readFileSync(join(folder, 'generated/crds.yaml'), 'utf8'));
    expect(crd.spec.versions[0].schema.openAPIV3Schema.properties.spec.properties.a.properties).to.have.keys('worn');
  });

  it("reports an API's own Condition beside the library's, at the API's", () => {
    const hub = `${importing('Condition as Shared').hub}\nexport interface Condition { worn: boolean }`;
    expect(problemsIn(lampApi('a: Condition; b: Shared', undefined, { hub }))).to.include(
      "hub/types.ts:6: Condition is also the name of the library's type: rename one",
    );
  });
});
