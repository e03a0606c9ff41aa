import type { Environment } from '@marcbachmann/cel-js';
import Big from 'big.js';
import { parseQuantity } from '../../../../machinery/quantity.js';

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
    .registerFunction('quantity(string): Quantity', toQuantity)
    .registerFunction('isQuantity(string): bool', (text: string) => parseQuantity(text) !== undefined)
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

function toQuantity(text: string): Quantity {
  const amount = parseQuantity(text);
  if (amount === undefined) throw new Error(`${JSON.stringify(text)} is not a quantity`);
  return new Quantity(amount);
}
