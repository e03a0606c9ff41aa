import type { Transaction } from '../apiserver/index.js';
import { kinds } from './apis/generated/index.js';
import type { Order, Reservation, Topping } from './apis/hub/types.js';

const reservedOf = ({ status }: Topping): number => status?.reserved ?? 0;

/** Why the topping cannot supply that many portions, if it cannot. */
export function shortageOf(topping: Topping, portions: number): string | undefined {
  const left = Math.max((topping.spec.stock ?? Infinity) - reservedOf(topping), 0);
  return portions > left ? `not enough ${topping.metadata.name ?? ''}: ${portions} needed, ${left} left` : undefined;
}

/** Takes the order's toppings from stock, and says what it took. A refusal undoes the whole transaction. */
export function reserve(tx: Transaction, { metadata, spec }: Order): Reservation[] {
  const pizza = tx.get(kinds.Pizza, spec.pizza, metadata.namespace);
  if (pizza === undefined) throw tx.refuse(`unknown pizza: ${spec.pizza}`);

  const needs = pizza.spec.toppings.map(({ name, quantity }) => {
    const topping = tx.get(kinds.Topping, name);
    if (topping === undefined) throw tx.refuse(`unknown topping: ${name}`);
    return { name, topping, portions: quantity * spec.count };
  });
  const shortages = needs.flatMap(({ topping, portions }) => shortageOf(topping, portions) ?? []);
  if (shortages.length > 0) throw tx.refuse(shortages.join('; '));

  for (const { topping, portions } of needs) addReserved(tx, topping, portions);
  return needs.map(({ name, topping, portions }) => ({ topping: name, uid: topping.metadata.uid ?? '', portions }));
}

/** Goes by the order's own record, since its Pizza may have changed or gone. */
export function release(tx: Transaction, { status }: Order): void {
  for (const { topping: name, uid, portions } of status?.reserved ?? []) {
    const topping = tx.get(kinds.Topping, name);
    if (topping?.metadata.uid === uid) addReserved(tx, topping, -portions);
  }
}

function addReserved(tx: Transaction, topping: Topping, portions: number): void {
  tx.update(kinds.Topping, { ...topping, status: { reserved: reservedOf(topping) + portions } });
}
