import type { ControllerContext } from '../../apiserver/index.js';
import { affectedBy, changesOf, isNotFound, runReconcileLoop } from '../../client/index.js';
import type { ReconcileResult, Target } from '../../client/index.js';
import { clientset } from '../apis/generated/client.js';
import { costOf } from '../pricing.js';

const WORKERS = 4;
const CATCH_UP_MS = 1000;

/** Keeps each pizza's cost in step with its Toppings. */
export async function runRepricer({ cluster, events, log, signal }: ControllerContext): Promise<void> {
  const { v1alpha1, v1beta1 } = clientset(cluster);
  const pizzas = v1beta1.pizzas.informer({ onError: (err) => log.warn({ err }, 'cannot follow the pizzas') });
  const toppings = v1alpha1.toppings.informer({ onError: (err) => log.warn({ err }, 'cannot follow the toppings') });
  const pizzasWith = pizzas.addIndex(({ spec }) => spec?.toppings?.map(({ name }) => name) ?? []);

  async function latestTopping(name: string, signal: AbortSignal) {
    try {
      return await v1alpha1.toppings.get(name, { signal });
    } catch (error) {
      if (isNotFound(error)) return undefined;
      throw error;
    }
  }

  async function reconcile({ name, namespace }: Target, signal: AbortSignal): Promise<ReconcileResult> {
    const pizza = pizzas.get(name, namespace);
    if (pizza === undefined) return undefined;
    const wanted = pizza.spec?.toppings ?? [];
    const cost = await costOf(wanted, (topping) => toppings.get(topping));
    if (cost === pizza.status?.cost) return undefined;
    // The server may have priced the pizza from a Topping that the informer has yet to hear of.
    if (cost !== (await costOf(wanted, (topping) => latestTopping(topping, signal))))
      return { requeueAfterMs: CATCH_UP_MS };

    // The write carries the pizza's resourceVersion, so it cannot price toppings that the pizza no longer has.
    const priced = { ...pizza, status: { ...pizza.status, cost } };
    await v1beta1.pizzas.in(namespace).updateStatus(priced, { signal });
    const message = `Cost changed from ${pizza.status?.cost ?? 'none'} to ${cost}`;
    events.record(pizza, { type: 'Normal', reason: 'Repriced', message });
    return undefined;
  }

  const triggers = [
    changesOf(pizzas),
    // Every order changes its Toppings' status, which leaves the prices alone.
    affectedBy(toppings, ({ before, after }) =>
      before?.spec.cost === after?.spec.cost ? [] : pizzasWith.get((after ?? before)?.metadata.name ?? ''),
    ),
  ];
  try {
    await runReconcileLoop({ name: 'repricer', triggers, reconcile, workers: WORKERS, log, signal });
  } finally {
    pizzas.close();
    toppings.close();
  }
}
