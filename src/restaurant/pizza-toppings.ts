import { defineAdmissionPlugin } from '../apiserver/index.js';
import { kinds } from './apis/generated/index.js';

/** Refuses a pizza that names a Topping which does not exist. */
export const pizzaToppings = defineAdmissionPlugin(kinds.Pizza, {
  name: 'PizzaToppings',

  async validate(request) {
    const { object, old, objects } = request;
    // Only what the write adds is checked: a deleted Topping must never block a label or a finalizer's removal.
    const kept = new Set(old?.spec.toppings.map(({ name }) => name));
    for (const { name } of object?.spec.toppings ?? []) {
      if (!kept.has(name) && !(await objects.get(kinds.Topping, name)))
        throw request.refuse(`unknown topping: ${name}`);
    }
  },
});
