import { changed, defineController, orAbsent } from '../../client/index.js';
import { v1alpha1, v1beta1 } from '../apis/generated/client.js';
import { costOf } from '../pricing.js';

const CATCH_UP_MS = 1000;

/** Keeps each pizza's cost in step with its Toppings. */
export const repricer = defineController('repricer', { workers: 4 })
  .for(v1beta1.Pizza)
  .watches(v1alpha1.Topping, {
    namedBy: ({ spec }) => spec?.toppings?.map(({ name }) => name),
    // Every order changes its Toppings' status, which leaves the prices alone.
    when: changed(({ spec }) => spec.cost),
  })
  .reconcile(async ({ spec, status }, { get, clientFor, updateStatus, record, signal }) => {
    const toppings = spec?.toppings ?? [];
    const cost = await costOf(toppings, (name) => get(v1alpha1.Topping, name));
    if (cost === status?.cost) return undefined;
    // The server may have priced the pizza from a Topping that the cache has yet to hear of.
    const latest = await costOf(toppings, (name) => orAbsent(clientFor(v1alpha1.Topping).get(name, { signal })));
    if (cost !== latest) return { requeueAfterMs: CATCH_UP_MS };

    await updateStatus({ cost });
    record({ type: 'Normal', reason: 'Repriced', message: `Cost changed from ${status?.cost ?? 'none'} to ${cost}` });
    return undefined;
  });
