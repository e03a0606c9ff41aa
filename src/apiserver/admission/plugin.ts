import type { HubObject } from '../../machinery/meta/types.js';
import { originalOf, type Kind } from '../../machinery/scheme/kind.js';
import type { AdmissionRequest } from '../registry/admission.js';
import type { OtherVersions } from '../registry/versions/other-versions.js';

/** A rule about writes. It refuses one by throwing `request.refuse(why)`. */
export interface AdmissionPlugin<Hub extends HubObject = HubObject> {
  /** What flags and logs call it. */
  readonly name: string;
  /** If true, it runs only when `--enable-admission-plugins` names it. */
  readonly offByDefault?: boolean;
  /**
   * Runs before validation. To change the object, return a changed copy. It runs again if one of the cluster's policies
   * or webhooks then changes the object, so it must leave its own result as it is.
   */
  mutate?(request: AdmissionRequest<Hub>): Hub | undefined | Promise<Hub | undefined>;
  /** Runs last, on the valid object that is about to be stored. */
  validate?(request: AdmissionRequest<Hub>): void | Promise<void>;
}

/** The 403 to throw in order to turn a request down. It is the `refuse` of whichever context it is given. */
export const refuse = (context: { refuse(why: string): Error }, why: string): Error => context.refuse(why);

/**
 * Declares a plugin that is asked about one kind only, and so sees its hub type.
 *
 * @example
 * ```ts
 * import { defineAdmissionPlugin } from 'pizza-apiserver';
 * import { kinds } from './apis/generated/index.js';
 *
 * // It goes into the `admission` list of the ApiDefinition.
 * export const largeLamps = defineAdmissionPlugin(kinds.Lamp, {
 *   name: 'LargeLamps',
 *   validate({ object, user, refuse }) {
 *     if (object && object.spec.size > 10 && !user.groups.includes('electricians')) {
 *       throw refuse('only electricians may set a size above 10');
 *     }
 *   },
 * });
 * ```
 */
export function defineAdmissionPlugin<Hub extends HubObject>(
  kind: Kind<Hub>,
  plugin: AdmissionPlugin<Hub>,
): AdmissionPlugin {
  const concerns = (request: AdmissionRequest): request is AdmissionRequest<Hub> =>
    originalOf(request.kind) === originalOf(kind);
  // A plugin for a CRD's kind sees the storage version, as a strategy does.
  async function converted(request: AdmissionRequest<Hub>, versions: OtherVersions, hook: 'mutate' | 'validate') {
    const object = request.object && (await versions.toStorageVersion(request.object));
    const stored = { ...request, object, old: await versions.oldInStorageVersion() };
    const changed = concerns(stored) ? await plugin[hook]?.(stored) : undefined;
    return changed ? versions.fromStorageVersion(changed) : undefined;
  }
  function mutate(request: AdmissionRequest) {
    if (!concerns(request)) return undefined;
    const { otherVersions } = request;
    return otherVersions?.isForeign ? converted(request, otherVersions, 'mutate') : plugin.mutate?.(request);
  }
  function validate(request: AdmissionRequest) {
    if (!concerns(request)) return undefined;
    const { otherVersions } = request;
    if (!otherVersions?.isForeign) return plugin.validate?.(request);
    return converted(request, otherVersions, 'validate').then(() => undefined);
  }
  return {
    name: plugin.name,
    offByDefault: plugin.offByDefault,
    ...(plugin.mutate && { mutate }),
    ...(plugin.validate && { validate }),
  };
}
