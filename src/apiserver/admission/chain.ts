import type { HubObject } from '../../machinery/meta/types.js';
import type { Admission } from '../registry/admission.js';
import type { AdmissionPlugin } from './plugin.js';

/** Asks the plugins in their order. Each mutation sees those before it, and the first refusal ends the write. */
export function admissionChain(plugins: readonly AdmissionPlugin[]): Admission {
  const mutating = plugins.filter((plugin) => 'mutate' in plugin);
  const validating = plugins.filter((plugin) => 'validate' in plugin);
  return {
    async mutate(request) {
      let changed: HubObject | undefined;
      for (const plugin of mutating) {
        request.signal.throwIfAborted();
        changed = (await plugin.mutate?.(changed ? { ...request, object: changed } : request)) ?? changed;
      }
      return changed;
    },

    async validate(request) {
      for (const plugin of validating) {
        request.signal.throwIfAborted();
        await plugin.validate?.(request);
      }
    },
  };
}
