import { inspect } from 'node:util';
import { Dice } from '../e2e/crd/random/dice.js';
import { json, jsonPieces, protobuf, yaml } from './targets/bodies.js';
import * as cel from './targets/cel.js';
import { crdSchemas } from './targets/crds.js';
import { longTexts } from './targets/long-texts.js';
import * as patches from './targets/patches.js';
import { server } from './targets/server.js';
import * as storage from './targets/storage.js';
import * as texts from './targets/texts.js';

/**
 * `generate(dice)` makes an input. `run(input)` parses it and asserts what must hold of the result. It refuses the input
 * by returning false, or by throwing an error that passes `isRefusal`, which by default is Malformed or a 4xx Status.
 * `weight` is the target's share of a long run, by default 1.
 */
export const TARGETS = {
  ...texts,
  json,
  jsonPieces,
  yaml,
  protobuf,
  ...patches,
  ...storage,
  crdSchemas,
  ...cel,
  server,
  longTexts,
};

export const inputOf = (seed, name, index) => TARGETS[name].generate(new Dice(seed, name, index));

/** A replay shows the whole input. */
export function describeInput(seed, name, index, maxLength = 2000) {
  const hex = (_key, value) => (value?.type === 'Buffer' ? `hex:${Buffer.from(value).toString('hex')}` : value);
  const input = JSON.parse(JSON.stringify(inputOf(seed, name, index), hex));
  return [
    `Input: ${inspect(input, { depth: null, maxStringLength: maxLength })}`,
    `Replay: FUZZ_SEED=${seed} FUZZ_ONLY=${name}/${index} npm run fuzz:parsers`,
  ].join('\n');
}
