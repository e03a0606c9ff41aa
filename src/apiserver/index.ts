export { defineAdmissionPlugin, refuse, type AdmissionPlugin } from './admission/plugin.js';
export { runCommandLine } from './commands/command-line.js';
export { controllerRbac } from './commands/controller/controller-rbac.js';
export { booleanFlag, durationFlag, integerFlag, secretFlag, textFlag } from './commands/own-flags.js';
export type { Crds } from './crd/crds.js';
export { loadCrds } from './crd/load-crds.js';
export { ConversionRefused, fieldError, type FieldError } from '../machinery/errors/field-errors.js';
export { StatusError } from '../machinery/errors/status.js';
export type { Flag } from '../machinery/flag.js';
export type { Logger } from '../machinery/logger.js';
export type { Condition } from '../machinery/meta/condition.js';
export type { Int32, Int64, IntOrString, JsonObject, JsonValue, Quantity, Time } from '../machinery/meta/scalars.js';
export type { HubObject, ObjectMeta, OwnerReference, VersionedObject } from '../machinery/meta/types.js';
export type { Kind, KindVersion } from '../machinery/scheme/kind.js';
export { Scheme } from '../machinery/scheme/scheme.js';
export { pinnedValue, type Requirement, type Selector } from '../machinery/selectors/requirement.js';
export type { UserInfo } from '../machinery/user-info.js';
export type { AdmissionRequest } from './registry/admission.js';
export type { Answers, ComputeContext, ComputedRead } from './registry/computed/answers.js';
export { defineComputedResource, defineExternalResource, defineResource, inGroup } from './registry/resource.js';
export type {
  ExternalContext,
  ExternalListContext,
  ExternalPage,
  ExternalSource,
} from './registry/external/external-source.js';
export type { IndexQuery, ObjectReader } from './registry/object-reader.js';
export type { ComputedColumn, Expiry, Index, Resource, Strategy, WriteContext } from './registry/resource.js';
export { defineDependency, type Dependency, type ServerContext } from './registry/server-context.js';
export { stream, type StreamContext, type Subresource } from './registry/subresources/subresource.js';
export type { Transaction, Transition } from './registry/resource.js';
export type { ApiDefinition, CommandDefinition } from './server/api-definition.js';
export type { ControllerContext, ControllerFlag, ControllersDefinition } from './server/api-definition.js';
export type { Backend, Batch, ChangeRecord, LogPage, ObjectRecord, Position } from './storage/backends/backend.js';
export type { StoreIdentity } from './storage/backends/maintained-backend.js';
export type { BackendOpener, MaintainedBackend, OpenOptions } from './storage/backends/maintained-backend.js';
export { defineAuthenticationWebhook, defineAuthorizationWebhook } from './webhooks/access-webhook.js';
export type { AccessRequest, AccessWebhookContext, TokenOwner } from './webhooks/access-webhook.js';
export { defineMutatingWebhook, defineValidatingWebhook } from './webhooks/admission-webhook.js';
export type { AdmissionWebhookContext } from './webhooks/admission-webhook.js';
export { subresourceOf, type SubresourceType } from './webhooks/subresource-type.js';
export type { Webhook } from './webhooks/webhook.js';
