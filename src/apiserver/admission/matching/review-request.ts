import type { VersionedObject } from '../../../machinery/meta/types.js';
import { scaleKind, scaleVersion } from '../../../machinery/scale.js';
import type { KindVersion } from '../../../machinery/scheme/kind.js';
import type { UserInfo } from '../../../machinery/user-info.js';
import type { AdmissionRequest } from '../../registry/admission.js';
import { shownObjects } from './shown-object.js';

/** An AdmissionRequest of admission.k8s.io, less its uid. Empty fields are absent, as Go leaves them. */
export interface ReviewRequest {
  readonly kind: { readonly group: string; readonly version: string; readonly kind: string };
  readonly resource: { readonly group: string; readonly version: string; readonly resource: string };
  readonly subResource?: string;
  readonly requestKind: ReviewRequest['kind'];
  readonly requestResource: ReviewRequest['resource'];
  readonly requestSubResource?: string;
  readonly name?: string;
  readonly namespace?: string;
  readonly operation: AdmissionRequest['operation'];
  readonly userInfo: Partial<UserInfo>;
  readonly object: VersionedObject | null;
  readonly oldObject: VersionedObject | null;
  readonly dryRun: boolean;
  readonly options: Readonly<Record<string, unknown>>;
}

const OPTIONS_KINDS = { CREATE: 'CreateOptions', UPDATE: 'UpdateOptions', DELETE: 'DeleteOptions' };

/** What a webhook or a policy is told about a write, with the objects in the group and version that it asked for. */
export async function reviewRequest(request: AdmissionRequest, version: KindVersion): Promise<ReviewRequest> {
  const { kind, subresource, name, namespace, operation, dryRun } = request;
  const kindIn = (each: KindVersion) =>
    subresource === 'scale'
      ? { group: scaleKind.group, version: scaleVersion.name, kind: scaleKind.name }
      : { group: groupOf(each), version: each.name, kind: kind.name };
  const resourceIn = (each: KindVersion) => ({ group: groupOf(each), version: each.name, resource: kind.plural });
  return {
    kind: kindIn(version),
    resource: resourceIn(version),
    requestKind: kindIn(request.version),
    requestResource: resourceIn(request.version),
    ...(subresource && { subResource: subresource, requestSubResource: subresource }),
    ...(name && { name }),
    ...(namespace && { namespace }),
    operation,
    userInfo: userInfoOf(request.user),
    ...(await shownObjects(request, version)),
    dryRun,
    options: optionsOf(request),
  };
}

const groupOf = ({ apiVersion }: KindVersion): string => apiVersion.slice(0, Math.max(0, apiVersion.indexOf('/')));

const userInfoOf = ({ username, uid, groups, extra }: UserInfo): Partial<UserInfo> => ({
  username,
  ...(uid && { uid }),
  ...(groups.length > 0 && { groups }),
  ...(Object.keys(extra).length > 0 && { extra }),
});

function optionsOf({ operation, options, dryRun }: AdmissionRequest): ReviewRequest['options'] {
  const all: Record<string, unknown> = {
    ...('asSent' in options ? options.asSent : options),
    kind: OPTIONS_KINDS[operation],
    apiVersion: 'meta.k8s.io/v1',
    dryRun: dryRun ? ['All'] : undefined,
  };
  return Object.fromEntries(Object.entries(all).filter(([, value]) => value !== undefined && value !== ''));
}
