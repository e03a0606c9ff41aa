import { expect } from 'chai';
import { CelError, CostLimitError, createEnvironment, Meter, untypedView } from '../../../src/cel/index.js';
import { useOracle } from './oracle.js';
import { DATA, randomExpressions } from './random-expressions.js';

const SEED = Number(process.env.CEL_SEED ?? 1);
const RUNS = Number(process.env.CEL_RUNS ?? 400);
const PER_POLICY = 1000;
/** Kubernetes drops a message of more than 5 KiB. */
const BATCH_BYTES = 4000;
const COST_LIMIT = 1_000_000;
/** Errors that must have Kubernetes' very words. For the others, it is enough that both sides fail. */
const COMMON_ERROR = /^(no such key|no such overload|index out of|(division|modulus) by zero)|overflow$/;

const { compile } = createEnvironment({ variables: ['object'] });

function evaluate(source, data) {
  const meter = new Meter();
  try {
    return { text: compile(source)({ object: untypedView({ data }) }, meter), cost: meter.totalCost };
  } catch (error) {
    if (error instanceof CelError || error instanceof CostLimitError) return { error: error.message };
    return { text: `(${error.stack})` };
  }
}

const shown = (source) => `[dyn(${source})].map(v, strings.quote("%s %s".format([type(v), v])))[0]`;

function agree(ours, theirs) {
  if (ours.error === undefined || theirs.error === undefined) return ours.text === theirs.text;
  return ours.error === theirs.error || !(COMMON_ERROR.test(ours.error) || COMMON_ERROR.test(theirs.error));
}

/** Those that should have a value are asked for together, and one by one only if something is amiss. */
async function differences(sources, ask) {
  const cases = sources.map((source) => ({ source, ours: evaluate(source, DATA) }));
  const alone = cases.filter(({ ours }) => ours.text === undefined);
  const valued = cases.filter(({ ours }) => ours.text !== undefined);
  while (valued.length > 0) {
    let bytes = 0;
    const end = valued.findIndex(({ ours }, at) => (bytes += Buffer.byteLength(ours.text)) > BATCH_BYTES || at === 25);
    const batch = valued.splice(0, end < 0 ? valued.length : Math.max(1, end));
    const { text } = await ask(batch.map(({ source }) => source));
    if (text !== batch.map(({ ours }) => ours.text).join('')) alone.push(...batch);
  }
  const found = [];
  for (const { source, ours } of alone) {
    const theirs = await ask([source]);
    if (!agree(ours, theirs))
      found.push(`${source}\n  ours:   ${ours.text ?? ours.error}\n  theirs: ${theirs.text ?? theirs.error}`);
  }
  return found;
}

describe(`CEL beside kube-apiserver's, with CEL_SEED=${SEED} CEL_RUNS=${RUNS}`, function () {
  this.timeout(60_000 + 50 * RUNS);
  const withExpressions = useOracle();
  const { next } = randomExpressions(SEED);
  const sample = (count) => [...new Set(Array.from({ length: count }, () => shown(next())))];

  it('gives random expressions the same values and errors', async () => {
    const found = [];
    for (let left = RUNS; left > 0; left -= PER_POLICY) {
      const sources = sample(Math.min(left, PER_POLICY));
      await withExpressions(sources, DATA, async (accepted, ask) => {
        expect(accepted.length).to.be.above(0.8 * sources.length);
        found.push(...(await differences(accepted, ask)));
      });
    }
    expect(found.length, found.join('\n')).to.equal(0);
  });

  // Each expression is padded until it costs one unit too many here. Kubernetes must then refuse it as well.
  it('never counts a higher cost', async () => {
    const data = { ...DATA, pad: 'x'.repeat(10_000) };
    // The pattern fails at once, but is priced by its length.
    const bulk = `!object.data.pad.matches("^${'y'.repeat(3987)}")`;
    const padded = (source, units) =>
      `${bulk} && object.data.pad.substring(0, ${10 * units}).trim() != "y" ? ${source} : ""`;
    const sources = sample(Math.min(RUNS / 8, 500))
      .map((source) => ({ source, cost: evaluate(padded(source, 0), data).cost }))
      .filter(({ cost }) => cost !== undefined)
      // A string that is not empty costs 1 to compare.
      .map(({ source, cost }) => padded(source, COST_LIMIT - cost));
    expect(sources).to.have.length.above(10);

    await withExpressions(sources, data, async (accepted, ask) => {
      const found = [];
      for (const source of accepted) {
        const limit = 'operation cancelled: actual cost limit exceeded';
        expect(evaluate(source, data)).to.deep.equal({ error: limit });
        if ((await ask([source])).error !== limit) found.push(source.replace(bulk, '…'));
      }
      expect(found.length, found.join('\n')).to.equal(0);
    });
  });
});
