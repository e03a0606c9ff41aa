// CRD_FILES names CRD files to try in place of random ones, split by ":". DIFFERENTIAL_SEED is the seed,
// DIFFERENTIAL_CRDS the number of random CRDs, and DIFFERENTIAL_RUNS the number of objects for each.
import { isDeepStrictEqual } from 'node:util';
import { expect } from 'chai';
import { loadCrds } from '../../../src/apiserver/index.js';
import { isRecord } from '../../../src/machinery/json.js';
import { eventually, freshNamespace, plane } from '../support/index.js';
import { Dice } from './random/dice.js';
import { History } from './random/history.js';
import { loosened, randomCrd } from './random/schemas.js';
import { twinGroup, useCrdTwins } from './twins.js';

const { CRD_FILES, DIFFERENTIAL_SEED: SEED = 1, DIFFERENTIAL_CRDS = 6, DIFFERENTIAL_RUNS = 8 } = process.env;
const STEPS = 12;
const MAX_SHOWN = 30;

async function crdsToTry() {
  if (CRD_FILES) return (await loadCrds(...CRD_FILES.split(':'))).kinds.map(({ crd }) => crd);
  const crdAt = (index) => randomCrd(new Dice(SEED, index), 'random.example.com', `Thing${index}`);
  return Array.from({ length: Number(DIFFERENTIAL_CRDS) }, (_, index) => crdAt(index));
}

/** No webhook is there to call. */
const unconverted = (crd) => ({ ...crd, spec: { ...crd.spec, conversion: { strategy: 'None' } } });

/** Its warning tells when kube-apiserver has moved on from it. */
function looseCrd(crd) {
  const loose = (version) => {
    const schema = { openAPIV3Schema: loosened(version.schema.openAPIV3Schema) };
    return { ...version, schema, deprecated: true, deprecationWarning: 'loose' };
  };
  return { ...crd, spec: { ...crd.spec, versions: crd.spec.versions.map(loose) } };
}

async function untilStrict({ spec }) {
  const path = `/apis/${twinGroup(spec.group)}/${spec.versions.find(({ served }) => served).name}/${spec.names.plural}`;
  await eventually(async () =>
    expect((await plane.client.request(path)).headers.warning ?? '').not.to.contain('loose'),
  );
}

function firstDifference(ours, twin, path = '') {
  const areAlike = (isRecord(ours) && isRecord(twin)) || (Array.isArray(ours) && ours.length === twin?.length);
  const key = areAlike && Object.keys({ ...ours, ...twin }).find((each) => !isDeepStrictEqual(ours[each], twin[each]));
  if (key) return firstDifference(ours[key], twin[key], `${path}.${key}`);
  return `at ${path}\n  ours: ${JSON.stringify(ours)}\n  twin: ${JSON.stringify(twin)}`;
}

describe("random objects of a CRD's kind", () => {
  let crds;
  const twins = useCrdTwins('random-crds', async () => (crds = (await crdsToTry()).map(unconverted)).map(looseCrd));

  it('fare as they do in etcd, also when they are older than their bounds and defaults', async function () {
    this.timeout(0);
    const namespace = await freshNamespace();
    const codes = {};
    let differences = 0;

    /** False once the two sides have parted. */
    async function agrees(history, send) {
      const before = history.object;
      const { request, ours, twin, messages } = await send();
      codes[twin.code] = (codes[twin.code] ?? 0) + 1;
      if (isDeepStrictEqual(ours, twin)) return true;
      const facts = { request, before, messages };
      const lines = [firstDifference(ours, twin), ...Object.entries(facts).map((fact) => JSON.stringify(fact))];
      if (++differences <= MAX_SHOWN) console.log(lines.join('\n  '));
      return false;
    }
    async function live(history, steps) {
      for (let step = 0; step < steps; step++) if (!(await agrees(history, () => history.step()))) return false;
      return agrees(history, () => history.read());
    }

    const historiesOf = (crd) =>
      Array.from({ length: Number(DIFFERENTIAL_RUNS) }, (_, run) => {
        return new History(new Dice(SEED, crd.metadata.name, run), crd, { namespace, name: `object-${run}` });
      });
    const histories = crds.map(historiesOf);
    // Half of the objects start under the loose CRD.
    const begin = async (history, run) => run % 2 === 0 || (await live(history, 3));
    const goesOn = await Promise.all(histories.map((ofCrd) => Promise.all(ofCrd.map(begin))));
    await twins.change(crds);
    for (const [index, crd] of crds.entries()) {
      await untilStrict(crd);
      await Promise.all(histories[index].map((history, run) => goesOn[index][run] && live(history, STEPS)));
    }

    console.log(`      ${crds.length} CRDs, ${differences} differences; requests by code: ${JSON.stringify(codes)}`);
    expect(differences, `the differences above, with seed ${SEED}`).to.equal(0);
    expect(codes).to.include.keys('200', '201', '422');
  });
});
