import Big from 'big.js';

/** The digits are bounded, because arithmetic on exact decimals takes time in proportion to them. */
const QUANTITY = /^([+-]?)(\d{1,64}\.?\d{0,64}|\.\d{1,64})(?:([KMGTPE])i|([numkMGTPE])|[eE]([+-]?\d{1,3}))?$/;
const DECIMAL_SUFFIXES = 'num kMGTPE';
const BINARY_SUFFIXES = ' KMGTPE';
/** Kubernetes rounds up to a nano-unit. */
const DECIMALS = 9;

/** The exact value of a Kubernetes quantity, such as `500m`, `2k`, `1e3` or `1Gi`. Undefined if it is none. */
export function parseQuantity(text: string): Big | undefined {
  const [, sign, digits, binary = ' ', decimal = ' ', exponent] = QUANTITY.exec(text) ?? [];
  if (digits === undefined) return undefined;
  const amount = Big(digits)
    .times(`1e${exponent ?? 3 * DECIMAL_SUFFIXES.indexOf(decimal) - DECIMALS}`)
    .times(Big(1024).pow(BINARY_SUFFIXES.indexOf(binary)))
    .round(DECIMALS, Big.roundUp);
  return sign === '-' ? amount.neg() : amount;
}
