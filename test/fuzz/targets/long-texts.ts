// Inputs of other targets, with a few characters repeated until they nearly fill a body. That shows a regular
// expression that takes quadratic time or overflows its stack.
import { judge } from '../oracle.js';
import { yaml } from './bodies.js';
import { celLibraries } from './cel.js';
import { server } from './server.js';
import { durations, formats, quantities } from './texts.js';

const LENGTH = 2_500_000;

function stretched(dice, text, from = dice.below(text.length + 1), length = LENGTH) {
  const span = text.slice(from, from + dice.pick([1, 1, 1, 2, 3, 5])).toWellFormed() || '0';
  return (text.slice(0, from) + span.repeat(length / Buffer.byteLength(span)) + text.slice(from)).toWellFormed();
}

const inField = (dice, input, field) => ({ ...input, [field]: stretched(dice, input[field]) });

/** The last write that is JSON gets a long string, and the requests that follow it stay. */
function inRequest(dice, input) {
  const at = input.requests.findLastIndex(({ type, method }) => type?.endsWith('json') && method !== 'DELETE');
  const { body } = input.requests[at];
  const { index, 0: string } = dice.pick([...body.matchAll(/"[^"]+"/g), { index: 0, 0: '"a"' }]);
  const long = { ...input.requests[at], body: stretched(dice, body, index + 1 + dice.below(string.length - 2)) };
  return { ...input, requests: [...input.requests.slice(0, 4), long, ...input.requests.slice(-2)] };
}

const STRETCHES = {
  durations: [durations, stretched],
  quantities: [quantities, stretched],
  formats: [formats, (dice, input) => inField(dice, input, 'text')],
  celLibraries: [celLibraries, (dice, input) => inField(dice, input, dice.pick(['a', 'a', 'b']))],
  // Shorter, since even sound YAML takes seconds a megabyte.
  yaml: [yaml, (dice, body) => Buffer.from(stretched(dice, body.toString(), undefined, LENGTH / 10))],
  server: [server, inRequest],
};

export const longTexts = {
  weight: 2,
  generate(dice) {
    const name = dice.pick([...Object.keys(STRETCHES), ...Array(4).fill(['formats', 'celLibraries']).flat()]);
    const [target, stretch] = STRETCHES[name];
    return { name, input: stretch(dice, target.generate(dice)) };
  },
  run: async ({ name, input }) => (await judge(STRETCHES[name][0], input)) === 'read',
  isRefusal: () => false,
};
