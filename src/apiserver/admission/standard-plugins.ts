import type { AdmissionPlugin } from './plugin.js';
import { namespaceLifecycle } from './plugins/namespace-lifecycle.js';
import { resourceQuota } from './plugins/resource-quota.js';
import { validatingAdmissionPolicy } from './policies/plugin.js';
import type { StandardPlugin } from './standard-plugin.js';
import { mutatingAdmissionWebhook, validatingAdmissionWebhook } from './webhooks/plugins.js';

/** Every plugin that a server has, in running order. The cluster's rules see what the API's own plugins have done. */
export const pluginsInOrder = (own: readonly AdmissionPlugin[]): (StandardPlugin | AdmissionPlugin)[] => [
  namespaceLifecycle,
  ...own,
  mutatingAdmissionWebhook,
  validatingAdmissionPolicy,
  validatingAdmissionWebhook,
  resourceQuota,
];
