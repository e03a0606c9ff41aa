import type { Environment } from '@marcbachmann/cel-js';
import Big from 'big.js';

/** The digits are bounded, because adding exact decimals takes time in proportion to them. */
const QUANTITY = /^([+-]?)(\d{1,64}\.?\d{0,64}|\.\d{1,64})(?:([KMGTPE])i|([numkMGTPE])|[eE]([+-]?\d{1,3}))?$/;
const DECIMAL_SUFFIXES = 'num kMGTPE';
const BINARY_SUFFIXES = ' KMGTPE';
/** Nothing finer than a nano-unit is kept. */
const DECIMALS = 9;

class Quantity {
  readonly amount: Big;

  constructor(amount: Big) {
    this.amount = amount;
  }
}

export function addQuantity(env: Environment): void {
  const compare = (a: Quantity, b: Quantity): bigint => BigInt(a.amount.cmp(b.amount));
  env
    .registerType('Quantity', { ctor: Quantity, fields: {} })
    .registerOperator('Quantity == Quantity', (a: Quantity, b: Quantity) => compare(a, b) === 0n)
    .registerFunction('quantity(string): Quantity', parseQuantity)
    .registerFunction('isQuantity(string): bool', (text: string) => QUANTITY.test(text))
    .registerFunction('sign(Quantity): int', ({ amount }: Quantity) => BigInt(amount.cmp(0)))
    .registerFunction('Quantity.compareTo(Quantity): int', compare)
    .registerFunction('Quantity.isGreaterThan(Quantity): bool', (a: Quantity, b: Quantity) => compare(a, b) > 0)
    .registerFunction('Quantity.isLessThan(Quantity): bool', (a: Quantity, b: Quantity) => compare(a, b) < 0)
    .registerFunction('Quantity.asApproximateFloat(): double', ({ amount }: Quantity) => amount.toNumber())
    .registerFunction('Quantity.isInteger(): bool', isInteger)
    .registerFunction('Quantity.asInteger(): int', (quantity: Quantity) => {
      if (!isInteger(quantity)) throw new Error('cannot convert value to integer');
      return BigInt(quantity.amount.toFixed());
    });
  for (const operation of ['add', 'sub'] as const) {
    const apply = (a: Quantity, b: Quantity | bigint): Quantity =>
      new Quantity(a.amount[operation](typeof b === 'bigint' ? String(b) : b.amount));
    env.registerFunction(`Quantity.${operation}(Quantity): Quantity`, apply);
    env.registerFunction(`Quantity.${operation}(int): Quantity`, apply);
  }
}

const isInteger = ({ amount }: Quantity): boolean => amount.round().eq(amount) && amount.abs().lt(Big(2).pow(63));

function parseQuantity(text: string): Quantity {
  const [, sign, digits, binary = ' ', decimal = ' ', exponent] = QUANTITY.exec(text) ?? [];
  if (digits === undefined) throw new Error(`${JSON.stringify(text)} is not a quantity`);
  const amount = Big(digits)
    .times(`1e${exponent ?? 3 * DECIMAL_SUFFIXES.indexOf(decimal) - DECIMALS}`)
    .times(Big(1024).pow(BINARY_SUFFIXES.indexOf(binary)))
    .round(DECIMALS, Big.roundUp);
  return new Quantity(sign === '-' ? amount.neg() : amount);
}
