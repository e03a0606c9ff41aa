// Code generated from kube-apiserver's OpenAPI by hack/update-core. DO NOT EDIT.

import type { Condition } from '../../machinery/meta/condition.js';
import type { Int32, Int64, IntOrString, JsonObject, JsonValue, Quantity, Time } from '../../machinery/meta/scalars.js';
import type { ObjectMeta } from '../../machinery/meta/types.js';
import type { BuiltInKind } from '../built-in-kind.js';

/** Kubernetes' APIService. See `kubectl explain apiservices`. */
export interface APIService {
  apiVersion: "apiregistration.k8s.io/v1";
  kind: "APIService";
  metadata: ObjectMeta;
  spec?: APIServiceSpec;
  status?: APIServiceStatus;
}
export const APIService: BuiltInKind<APIService, false> = { apiVersion: "apiregistration.k8s.io/v1", kind: "APIService", plural: "apiservices", namespaced: false, shortNames: [], subresources: ["status"] };

/** Kubernetes' APIServiceCondition. See `kubectl explain apiservices.status.conditions`. */
export interface APIServiceCondition {
  lastTransitionTime?: Time;
  message?: string;
  reason?: string;
  status: string;
  type: string;
}

/** Kubernetes' APIServiceSpec. See `kubectl explain apiservices.spec`. */
export interface APIServiceSpec {
  caBundle?: string;
  group?: string;
  groupPriorityMinimum: Int32;
  insecureSkipTLSVerify?: boolean;
  service?: ApiregistrationServiceReference;
  version?: string;
  versionPriority: Int32;
}

/** Kubernetes' APIServiceStatus. See `kubectl explain apiservices.status`. */
export interface APIServiceStatus {
  conditions?: APIServiceCondition[];
}

/** Kubernetes' AWSElasticBlockStoreVolumeSource. See `kubectl explain persistentvolumes.spec.awsElasticBlockStore`. */
export interface AWSElasticBlockStoreVolumeSource {
  fsType?: string;
  partition?: Int32;
  readOnly?: boolean;
  volumeID: string;
}

/** Kubernetes' Affinity. See `kubectl explain pods.spec.affinity`. */
export interface Affinity {
  nodeAffinity?: NodeAffinity;
  podAffinity?: PodAffinity;
  podAntiAffinity?: PodAntiAffinity;
}

/** Kubernetes' AggregationRule. See `kubectl explain clusterroles.aggregationRule`. */
export interface AggregationRule {
  clusterRoleSelectors?: LabelSelector[];
}

/** Kubernetes' AllocatedDeviceStatus. See `kubectl explain resourceclaims.status.devices`. */
export interface AllocatedDeviceStatus {
  conditions?: Condition[];
  data?: JsonObject;
  device: string;
  driver: string;
  networkData?: NetworkDeviceData;
  pool: string;
  shareID?: string;
}

/** Kubernetes' AllocationResult. See `kubectl explain resourceclaims.status.allocation`. */
export interface AllocationResult {
  allocationTimestamp?: Time;
  devices?: DeviceAllocationResult;
  nodeSelector?: NodeSelector;
}

/** Kubernetes' ServiceReference. See `kubectl explain customresourcedefinitions.spec.conversion.webhook.clientConfig.service`. */
export interface ApiextensionsServiceReference {
  name: string;
  namespace: string;
  path?: string;
  port?: Int32;
}

/** Kubernetes' WebhookClientConfig. See `kubectl explain customresourcedefinitions.spec.conversion.webhook.clientConfig`. */
export interface ApiextensionsWebhookClientConfig {
  caBundle?: string;
  service?: ApiextensionsServiceReference;
  url?: string;
}

/** Kubernetes' ServiceReference. See `kubectl explain apiservices.spec.service`. */
export interface ApiregistrationServiceReference {
  name?: string;
  namespace?: string;
  port?: Int32;
}

/** Kubernetes' AppArmorProfile. See `kubectl explain pods.spec.securityContext.appArmorProfile`. */
export interface AppArmorProfile {
  localhostProfile?: string;
  type: "Localhost" | "RuntimeDefault" | "Unconfined";
}

/** Kubernetes' AttachedVolume. See `kubectl explain nodes.status.volumesAttached`. */
export interface AttachedVolume {
  devicePath: string;
  name: string;
}

/** Kubernetes' AuditAnnotation. See `kubectl explain validatingadmissionpolicies.spec.auditAnnotations`. */
export interface AuditAnnotation {
  key: string;
  valueExpression: string;
}

/** Kubernetes' AzureDiskVolumeSource. See `kubectl explain persistentvolumes.spec.azureDisk`. */
export interface AzureDiskVolumeSource {
  cachingMode?: "None" | "ReadOnly" | "ReadWrite" | "";
  diskName: string;
  diskURI: string;
  fsType?: string;
  kind?: "Dedicated" | "Managed" | "Shared" | "";
  readOnly?: boolean;
}

/** Kubernetes' AzureFilePersistentVolumeSource. See `kubectl explain persistentvolumes.spec.azureFile`. */
export interface AzureFilePersistentVolumeSource {
  readOnly?: boolean;
  secretName: string;
  secretNamespace?: string;
  shareName: string;
}

/** Kubernetes' AzureFileVolumeSource. See `kubectl explain pods.spec.volumes.azureFile`. */
export interface AzureFileVolumeSource {
  readOnly?: boolean;
  secretName: string;
  shareName: string;
}

/** Kubernetes' Binding. See `kubectl explain bindings`. */
export interface Binding {
  apiVersion: "v1";
  kind: "Binding";
  metadata: ObjectMeta;
  target: ObjectReference;
}
export const Binding: BuiltInKind<Binding, true> = { apiVersion: "v1", kind: "Binding", plural: "bindings", namespaced: true, shortNames: [], subresources: [] };

/** Kubernetes' BoundObjectReference. */
export interface BoundObjectReference {
  apiVersion?: string;
  kind?: string;
  name?: string;
  uid?: string;
}

/** Kubernetes' CELDeviceSelector. See `kubectl explain deviceclasses.spec.selectors.cel`. */
export interface CELDeviceSelector {
  expression: string;
}

/** Kubernetes' CSIDriver. See `kubectl explain csidrivers`. */
export interface CSIDriver {
  apiVersion: "storage.k8s.io/v1";
  kind: "CSIDriver";
  metadata: ObjectMeta;
  spec: CSIDriverSpec;
}
export const CSIDriver: BuiltInKind<CSIDriver, false> = { apiVersion: "storage.k8s.io/v1", kind: "CSIDriver", plural: "csidrivers", namespaced: false, shortNames: [], subresources: [] };

/** Kubernetes' CSIDriverSpec. See `kubectl explain csidrivers.spec`. */
export interface CSIDriverSpec {
  attachRequired?: boolean;
  fsGroupPolicy?: string;
  nodeAllocatableUpdatePeriodSeconds?: Int64;
  podInfoOnMount?: boolean;
  requiresRepublish?: boolean;
  seLinuxMount?: boolean;
  storageCapacity?: boolean;
  tokenRequests?: StorageTokenRequest[];
  volumeLifecycleModes?: string[];
}

/** Kubernetes' CSINode. See `kubectl explain csinodes`. */
export interface CSINode {
  apiVersion: "storage.k8s.io/v1";
  kind: "CSINode";
  metadata: ObjectMeta;
  spec: CSINodeSpec;
}
export const CSINode: BuiltInKind<CSINode, false> = { apiVersion: "storage.k8s.io/v1", kind: "CSINode", plural: "csinodes", namespaced: false, shortNames: [], subresources: [] };

/** Kubernetes' CSINodeDriver. See `kubectl explain csinodes.spec.drivers`. */
export interface CSINodeDriver {
  allocatable?: VolumeNodeResources;
  name: string;
  nodeID: string;
  topologyKeys?: string[];
}

/** Kubernetes' CSINodeSpec. See `kubectl explain csinodes.spec`. */
export interface CSINodeSpec {
  drivers: CSINodeDriver[];
}

/** Kubernetes' CSIPersistentVolumeSource. See `kubectl explain persistentvolumes.spec.csi`. */
export interface CSIPersistentVolumeSource {
  controllerExpandSecretRef?: SecretReference;
  controllerPublishSecretRef?: SecretReference;
  driver: string;
  fsType?: string;
  nodeExpandSecretRef?: SecretReference;
  nodePublishSecretRef?: SecretReference;
  nodeStageSecretRef?: SecretReference;
  readOnly?: boolean;
  volumeAttributes?: Record<string, string>;
  volumeHandle: string;
}

/** Kubernetes' CSIStorageCapacity. See `kubectl explain csistoragecapacities`. */
export interface CSIStorageCapacity {
  apiVersion: "storage.k8s.io/v1";
  capacity?: Quantity;
  kind: "CSIStorageCapacity";
  maximumVolumeSize?: Quantity;
  metadata: ObjectMeta;
  nodeTopology?: LabelSelector;
  storageClassName: string;
}
export const CSIStorageCapacity: BuiltInKind<CSIStorageCapacity, true> = { apiVersion: "storage.k8s.io/v1", kind: "CSIStorageCapacity", plural: "csistoragecapacities", namespaced: true, shortNames: [], subresources: [] };

/** Kubernetes' CSIVolumeSource. See `kubectl explain pods.spec.volumes.csi`. */
export interface CSIVolumeSource {
  driver: string;
  fsType?: string;
  nodePublishSecretRef?: LocalObjectReference;
  readOnly?: boolean;
  volumeAttributes?: Record<string, string>;
}

/** Kubernetes' Capabilities. See `kubectl explain pods.spec.containers.securityContext.capabilities`. */
export interface Capabilities {
  add?: string[];
  drop?: string[];
}

/** Kubernetes' CapacityRequestPolicy. See `kubectl explain resourceslices.spec.devices.capacity.requestPolicy`. */
export interface CapacityRequestPolicy {
  default?: Quantity;
  validRange?: CapacityRequestPolicyRange;
  validValues?: Quantity[];
}

/** Kubernetes' CapacityRequestPolicyRange. See `kubectl explain resourceslices.spec.devices.capacity.requestPolicy.validRange`. */
export interface CapacityRequestPolicyRange {
  max?: Quantity;
  min: Quantity;
  step?: Quantity;
}

/** Kubernetes' CapacityRequirements. See `kubectl explain resourceclaims.spec.devices.requests.exactly.capacity`. */
export interface CapacityRequirements {
  requests?: Record<string, Quantity>;
}

/** Kubernetes' CephFSPersistentVolumeSource. See `kubectl explain persistentvolumes.spec.cephfs`. */
export interface CephFSPersistentVolumeSource {
  monitors: string[];
  path?: string;
  readOnly?: boolean;
  secretFile?: string;
  secretRef?: SecretReference;
  user?: string;
}

/** Kubernetes' CephFSVolumeSource. See `kubectl explain pods.spec.volumes.cephfs`. */
export interface CephFSVolumeSource {
  monitors: string[];
  path?: string;
  readOnly?: boolean;
  secretFile?: string;
  secretRef?: LocalObjectReference;
  user?: string;
}

/** Kubernetes' CertificateSigningRequest. See `kubectl explain certificatesigningrequests`. */
export interface CertificateSigningRequest {
  apiVersion: "certificates.k8s.io/v1";
  kind: "CertificateSigningRequest";
  metadata: ObjectMeta;
  spec: CertificateSigningRequestSpec;
  status?: CertificateSigningRequestStatus;
}
export const CertificateSigningRequest: BuiltInKind<CertificateSigningRequest, false> = { apiVersion: "certificates.k8s.io/v1", kind: "CertificateSigningRequest", plural: "certificatesigningrequests", namespaced: false, shortNames: ["csr"], subresources: ["approval", "status"] };

/** Kubernetes' CertificateSigningRequestCondition. See `kubectl explain certificatesigningrequests.status.conditions`. */
export interface CertificateSigningRequestCondition {
  lastTransitionTime?: Time;
  lastUpdateTime?: Time;
  message?: string;
  reason?: string;
  status: string;
  type: string;
}

/** Kubernetes' CertificateSigningRequestSpec. See `kubectl explain certificatesigningrequests.spec`. */
export interface CertificateSigningRequestSpec {
  expirationSeconds?: Int32;
  extra?: Record<string, string[]>;
  groups?: string[];
  request: string;
  signerName: string;
  uid?: string;
  usages?: ("any" | "cert sign" | "client auth" | "code signing" | "content commitment" | "crl sign" | "data encipherment" | "decipher only" | "digital signature" | "email protection" | "encipher only" | "ipsec end system" | "ipsec tunnel" | "ipsec user" | "key agreement" | "key encipherment" | "microsoft sgc" | "netscape sgc" | "ocsp signing" | "s/mime" | "server auth" | "signing" | "timestamping")[];
  username?: string;
}

/** Kubernetes' CertificateSigningRequestStatus. See `kubectl explain certificatesigningrequests.status`. */
export interface CertificateSigningRequestStatus {
  certificate?: string;
  conditions?: CertificateSigningRequestCondition[];
}

/** Kubernetes' CinderPersistentVolumeSource. See `kubectl explain persistentvolumes.spec.cinder`. */
export interface CinderPersistentVolumeSource {
  fsType?: string;
  readOnly?: boolean;
  secretRef?: SecretReference;
  volumeID: string;
}

/** Kubernetes' CinderVolumeSource. See `kubectl explain pods.spec.volumes.cinder`. */
export interface CinderVolumeSource {
  fsType?: string;
  readOnly?: boolean;
  secretRef?: LocalObjectReference;
  volumeID: string;
}

/** Kubernetes' ClientIPConfig. See `kubectl explain services.spec.sessionAffinityConfig.clientIP`. */
export interface ClientIPConfig {
  timeoutSeconds?: Int32;
}

/** Kubernetes' ClusterRole. See `kubectl explain clusterroles`. */
export interface ClusterRole {
  aggregationRule?: AggregationRule;
  apiVersion: "rbac.authorization.k8s.io/v1";
  kind: "ClusterRole";
  metadata: ObjectMeta;
  rules?: PolicyRule[];
}
export const ClusterRole: BuiltInKind<ClusterRole, false> = { apiVersion: "rbac.authorization.k8s.io/v1", kind: "ClusterRole", plural: "clusterroles", namespaced: false, shortNames: [], subresources: [] };

/** Kubernetes' ClusterRoleBinding. See `kubectl explain clusterrolebindings`. */
export interface ClusterRoleBinding {
  apiVersion: "rbac.authorization.k8s.io/v1";
  kind: "ClusterRoleBinding";
  metadata: ObjectMeta;
  roleRef: RoleRef;
  subjects?: Subject[];
}
export const ClusterRoleBinding: BuiltInKind<ClusterRoleBinding, false> = { apiVersion: "rbac.authorization.k8s.io/v1", kind: "ClusterRoleBinding", plural: "clusterrolebindings", namespaced: false, shortNames: [], subresources: [] };

/** Kubernetes' ClusterTrustBundleProjection. See `kubectl explain pods.spec.volumes.projected.sources.clusterTrustBundle`. */
export interface ClusterTrustBundleProjection {
  labelSelector?: LabelSelector;
  name?: string;
  optional?: boolean;
  path: string;
  signerName?: string;
}

/** Kubernetes' ComponentCondition. See `kubectl explain componentstatuses.conditions`. */
export interface ComponentCondition {
  error?: string;
  message?: string;
  status: string;
  type: string;
}

/** Kubernetes' ComponentStatus. See `kubectl explain componentstatuses`. */
export interface ComponentStatus {
  apiVersion: "v1";
  conditions?: ComponentCondition[];
  kind: "ComponentStatus";
  metadata: ObjectMeta;
}
export const ComponentStatus: BuiltInKind<ComponentStatus, false> = { apiVersion: "v1", kind: "ComponentStatus", plural: "componentstatuses", namespaced: false, shortNames: ["cs"], subresources: [] };

/** Kubernetes' ConfigMap. See `kubectl explain configmaps`. */
export interface ConfigMap {
  apiVersion: "v1";
  binaryData?: Record<string, string>;
  data?: Record<string, string>;
  immutable?: boolean;
  kind: "ConfigMap";
  metadata: ObjectMeta;
}
export const ConfigMap: BuiltInKind<ConfigMap, true> = { apiVersion: "v1", kind: "ConfigMap", plural: "configmaps", namespaced: true, shortNames: ["cm"], subresources: [] };

/** Kubernetes' ConfigMapEnvSource. See `kubectl explain pods.spec.containers.envFrom.configMapRef`. */
export interface ConfigMapEnvSource {
  name?: string;
  optional?: boolean;
}

/** Kubernetes' ConfigMapKeySelector. See `kubectl explain pods.spec.containers.env.valueFrom.configMapKeyRef`. */
export interface ConfigMapKeySelector {
  key: string;
  name?: string;
  optional?: boolean;
}

/** Kubernetes' ConfigMapNodeConfigSource. See `kubectl explain nodes.spec.configSource.configMap`. */
export interface ConfigMapNodeConfigSource {
  kubeletConfigKey: string;
  name: string;
  namespace: string;
  resourceVersion?: string;
  uid?: string;
}

/** Kubernetes' ConfigMapProjection. See `kubectl explain pods.spec.volumes.projected.sources.configMap`. */
export interface ConfigMapProjection {
  items?: KeyToPath[];
  name?: string;
  optional?: boolean;
}

/** Kubernetes' ConfigMapVolumeSource. See `kubectl explain pods.spec.volumes.configMap`. */
export interface ConfigMapVolumeSource {
  defaultMode?: Int32;
  items?: KeyToPath[];
  name?: string;
  optional?: boolean;
}

/** Kubernetes' Container. See `kubectl explain pods.spec.containers`. */
export interface Container {
  args?: string[];
  command?: string[];
  env?: EnvVar[];
  envFrom?: EnvFromSource[];
  image?: string;
  imagePullPolicy?: "Always" | "IfNotPresent" | "Never" | "";
  lifecycle?: Lifecycle;
  livenessProbe?: Probe;
  name: string;
  ports?: ContainerPort[];
  readinessProbe?: Probe;
  resizePolicy?: ContainerResizePolicy[];
  resources?: ResourceRequirements;
  restartPolicy?: string;
  restartPolicyRules?: ContainerRestartRule[];
  securityContext?: SecurityContext;
  startupProbe?: Probe;
  stdin?: boolean;
  stdinOnce?: boolean;
  terminationMessagePath?: string;
  terminationMessagePolicy?: "FallbackToLogsOnError" | "File" | "";
  tty?: boolean;
  volumeDevices?: VolumeDevice[];
  volumeMounts?: VolumeMount[];
  workingDir?: string;
}

/** Kubernetes' ContainerExtendedResourceRequest. See `kubectl explain pods.status.extendedResourceClaimStatus.requestMappings`. */
export interface ContainerExtendedResourceRequest {
  containerName: string;
  requestName: string;
  resourceName: string;
}

/** Kubernetes' ContainerImage. See `kubectl explain nodes.status.images`. */
export interface ContainerImage {
  names?: string[];
  sizeBytes?: Int64;
}

/** Kubernetes' ContainerPort. See `kubectl explain pods.spec.containers.ports`. */
export interface ContainerPort {
  containerPort: Int32;
  hostIP?: string;
  hostPort?: Int32;
  name?: string;
  protocol?: "SCTP" | "TCP" | "UDP" | "";
}

/** Kubernetes' ContainerResizePolicy. See `kubectl explain pods.spec.containers.resizePolicy`. */
export interface ContainerResizePolicy {
  resourceName: string;
  restartPolicy: string;
}

/** Kubernetes' ContainerResourceMetricSource. See `kubectl explain horizontalpodautoscalers.spec.metrics.containerResource`. */
export interface ContainerResourceMetricSource {
  container: string;
  name: string;
  target: MetricTarget;
}

/** Kubernetes' ContainerResourceMetricStatus. See `kubectl explain horizontalpodautoscalers.status.currentMetrics.containerResource`. */
export interface ContainerResourceMetricStatus {
  container: string;
  current: MetricValueStatus;
  name: string;
}

/** Kubernetes' ContainerRestartRule. See `kubectl explain pods.spec.containers.restartPolicyRules`. */
export interface ContainerRestartRule {
  action: string;
  exitCodes?: ContainerRestartRuleOnExitCodes;
}

/** Kubernetes' ContainerRestartRuleOnExitCodes. See `kubectl explain pods.spec.containers.restartPolicyRules.exitCodes`. */
export interface ContainerRestartRuleOnExitCodes {
  operator: string;
  values?: Int32[];
}

/** Kubernetes' ContainerState. See `kubectl explain pods.status.containerStatuses.lastState`. */
export interface ContainerState {
  running?: ContainerStateRunning;
  terminated?: ContainerStateTerminated;
  waiting?: ContainerStateWaiting;
}

/** Kubernetes' ContainerStateRunning. See `kubectl explain pods.status.containerStatuses.lastState.running`. */
export interface ContainerStateRunning {
  startedAt?: Time;
}

/** Kubernetes' ContainerStateTerminated. See `kubectl explain pods.status.containerStatuses.lastState.terminated`. */
export interface ContainerStateTerminated {
  containerID?: string;
  exitCode: Int32;
  finishedAt?: Time;
  message?: string;
  reason?: string;
  signal?: Int32;
  startedAt?: Time;
}

/** Kubernetes' ContainerStateWaiting. See `kubectl explain pods.status.containerStatuses.lastState.waiting`. */
export interface ContainerStateWaiting {
  message?: string;
  reason?: string;
}

/** Kubernetes' ContainerStatus. See `kubectl explain pods.status.containerStatuses`. */
export interface ContainerStatus {
  allocatedResources?: Record<string, Quantity>;
  allocatedResourcesStatus?: ResourceStatus[];
  containerID?: string;
  image: string;
  imageID: string;
  lastState?: ContainerState;
  name: string;
  ready: boolean;
  resources?: ResourceRequirements;
  restartCount: Int32;
  started?: boolean;
  state?: ContainerState;
  stopSignal?: "SIGABRT" | "SIGALRM" | "SIGBUS" | "SIGCHLD" | "SIGCLD" | "SIGCONT" | "SIGFPE" | "SIGHUP" | "SIGILL" | "SIGINT" | "SIGIO" | "SIGIOT" | "SIGKILL" | "SIGPIPE" | "SIGPOLL" | "SIGPROF" | "SIGPWR" | "SIGQUIT" | "SIGRTMAX" | "SIGRTMAX-1" | "SIGRTMAX-10" | "SIGRTMAX-11" | "SIGRTMAX-12" | "SIGRTMAX-13" | "SIGRTMAX-14" | "SIGRTMAX-2" | "SIGRTMAX-3" | "SIGRTMAX-4" | "SIGRTMAX-5" | "SIGRTMAX-6" | "SIGRTMAX-7" | "SIGRTMAX-8" | "SIGRTMAX-9" | "SIGRTMIN" | "SIGRTMIN+1" | "SIGRTMIN+10" | "SIGRTMIN+11" | "SIGRTMIN+12" | "SIGRTMIN+13" | "SIGRTMIN+14" | "SIGRTMIN+15" | "SIGRTMIN+2" | "SIGRTMIN+3" | "SIGRTMIN+4" | "SIGRTMIN+5" | "SIGRTMIN+6" | "SIGRTMIN+7" | "SIGRTMIN+8" | "SIGRTMIN+9" | "SIGSEGV" | "SIGSTKFLT" | "SIGSTOP" | "SIGSYS" | "SIGTERM" | "SIGTRAP" | "SIGTSTP" | "SIGTTIN" | "SIGTTOU" | "SIGURG" | "SIGUSR1" | "SIGUSR2" | "SIGVTALRM" | "SIGWINCH" | "SIGXCPU" | "SIGXFSZ" | "";
  user?: ContainerUser;
  volumeMounts?: VolumeMountStatus[];
}

/** Kubernetes' ContainerUser. See `kubectl explain pods.status.containerStatuses.user`. */
export interface ContainerUser {
  linux?: LinuxContainerUser;
}

/** Kubernetes' ControllerRevision. See `kubectl explain controllerrevisions`. */
export interface ControllerRevision {
  apiVersion: "apps/v1";
  data?: JsonObject;
  kind: "ControllerRevision";
  metadata: ObjectMeta;
  revision: Int64;
}
export const ControllerRevision: BuiltInKind<ControllerRevision, true> = { apiVersion: "apps/v1", kind: "ControllerRevision", plural: "controllerrevisions", namespaced: true, shortNames: [], subresources: [] };

/** Kubernetes' ResourceClaim. See `kubectl explain pods.spec.resources.claims`. */
export interface CoreResourceClaim {
  name: string;
  request?: string;
}

/** Kubernetes' Counter. See `kubectl explain resourceslices.spec.sharedCounters.counters`. */
export interface Counter {
  value: Quantity;
}

/** Kubernetes' CounterSet. See `kubectl explain resourceslices.spec.sharedCounters`. */
export interface CounterSet {
  counters: Record<string, Counter>;
  name: string;
}

/** Kubernetes' CronJob. See `kubectl explain cronjobs`. */
export interface CronJob {
  apiVersion: "batch/v1";
  kind: "CronJob";
  metadata: ObjectMeta;
  spec?: CronJobSpec;
  status?: CronJobStatus;
}
export const CronJob: BuiltInKind<CronJob, true> = { apiVersion: "batch/v1", kind: "CronJob", plural: "cronjobs", namespaced: true, shortNames: ["cj"], subresources: ["status"] };

/** Kubernetes' CronJobSpec. See `kubectl explain cronjobs.spec`. */
export interface CronJobSpec {
  concurrencyPolicy?: "Allow" | "Forbid" | "Replace" | "";
  failedJobsHistoryLimit?: Int32;
  jobTemplate: JobTemplateSpec;
  schedule: string;
  startingDeadlineSeconds?: Int64;
  successfulJobsHistoryLimit?: Int32;
  suspend?: boolean;
  timeZone?: string;
}

/** Kubernetes' CronJobStatus. See `kubectl explain cronjobs.status`. */
export interface CronJobStatus {
  active?: ObjectReference[];
  lastScheduleTime?: Time;
  lastSuccessfulTime?: Time;
}

/** Kubernetes' CrossVersionObjectReference. See `kubectl explain horizontalpodautoscalers.spec.scaleTargetRef`. */
export interface CrossVersionObjectReference {
  apiVersion?: string;
  kind: string;
  name: string;
}

/** Kubernetes' CustomResourceColumnDefinition. See `kubectl explain customresourcedefinitions.spec.versions.additionalPrinterColumns`. */
export interface CustomResourceColumnDefinition {
  description?: string;
  format?: string;
  jsonPath: string;
  name: string;
  priority?: Int32;
  type: string;
}

/** Kubernetes' CustomResourceConversion. See `kubectl explain customresourcedefinitions.spec.conversion`. */
export interface CustomResourceConversion {
  strategy: string;
  webhook?: WebhookConversion;
}

/** Kubernetes' CustomResourceDefinition. See `kubectl explain customresourcedefinitions`. */
export interface CustomResourceDefinition {
  apiVersion: "apiextensions.k8s.io/v1";
  kind: "CustomResourceDefinition";
  metadata: ObjectMeta;
  spec: CustomResourceDefinitionSpec;
  status?: CustomResourceDefinitionStatus;
}
export const CustomResourceDefinition: BuiltInKind<CustomResourceDefinition, false> = { apiVersion: "apiextensions.k8s.io/v1", kind: "CustomResourceDefinition", plural: "customresourcedefinitions", namespaced: false, shortNames: ["crd", "crds"], subresources: ["status"] };

/** Kubernetes' CustomResourceDefinitionCondition. See `kubectl explain customresourcedefinitions.status.conditions`. */
export interface CustomResourceDefinitionCondition {
  lastTransitionTime?: Time;
  message?: string;
  reason?: string;
  status: string;
  type: string;
}

/** Kubernetes' CustomResourceDefinitionNames. See `kubectl explain customresourcedefinitions.spec.names`. */
export interface CustomResourceDefinitionNames {
  categories?: string[];
  kind: string;
  listKind?: string;
  plural: string;
  shortNames?: string[];
  singular?: string;
}

/** Kubernetes' CustomResourceDefinitionSpec. See `kubectl explain customresourcedefinitions.spec`. */
export interface CustomResourceDefinitionSpec {
  conversion?: CustomResourceConversion;
  group: string;
  names: CustomResourceDefinitionNames;
  preserveUnknownFields?: boolean;
  scope: string;
  versions: CustomResourceDefinitionVersion[];
}

/** Kubernetes' CustomResourceDefinitionStatus. See `kubectl explain customresourcedefinitions.status`. */
export interface CustomResourceDefinitionStatus {
  acceptedNames?: CustomResourceDefinitionNames;
  conditions?: CustomResourceDefinitionCondition[];
  storedVersions?: string[];
}

/** Kubernetes' CustomResourceDefinitionVersion. See `kubectl explain customresourcedefinitions.spec.versions`. */
export interface CustomResourceDefinitionVersion {
  additionalPrinterColumns?: CustomResourceColumnDefinition[];
  deprecated?: boolean;
  deprecationWarning?: string;
  name: string;
  schema?: CustomResourceValidation;
  selectableFields?: SelectableField[];
  served: boolean;
  storage: boolean;
  subresources?: CustomResourceSubresources;
}

/** Kubernetes' CustomResourceSubresourceScale. See `kubectl explain customresourcedefinitions.spec.versions.subresources.scale`. */
export interface CustomResourceSubresourceScale {
  labelSelectorPath?: string;
  specReplicasPath: string;
  statusReplicasPath: string;
}

/** Kubernetes' CustomResourceSubresources. See `kubectl explain customresourcedefinitions.spec.versions.subresources`. */
export interface CustomResourceSubresources {
  scale?: CustomResourceSubresourceScale;
  status?: JsonObject;
}

/** Kubernetes' CustomResourceValidation. See `kubectl explain customresourcedefinitions.spec.versions.schema`. */
export interface CustomResourceValidation {
  openAPIV3Schema?: JSONSchemaProps;
}

/** Kubernetes' DaemonEndpoint. See `kubectl explain nodes.status.daemonEndpoints.kubeletEndpoint`. */
export interface DaemonEndpoint {
  Port: Int32;
}

/** Kubernetes' DaemonSet. See `kubectl explain daemonsets`. */
export interface DaemonSet {
  apiVersion: "apps/v1";
  kind: "DaemonSet";
  metadata: ObjectMeta;
  spec?: DaemonSetSpec;
  status?: DaemonSetStatus;
}
export const DaemonSet: BuiltInKind<DaemonSet, true> = { apiVersion: "apps/v1", kind: "DaemonSet", plural: "daemonsets", namespaced: true, shortNames: ["ds"], subresources: ["status"] };

/** Kubernetes' DaemonSetCondition. See `kubectl explain daemonsets.status.conditions`. */
export interface DaemonSetCondition {
  lastTransitionTime?: Time;
  message?: string;
  reason?: string;
  status: string;
  type: string;
}

/** Kubernetes' DaemonSetSpec. See `kubectl explain daemonsets.spec`. */
export interface DaemonSetSpec {
  minReadySeconds?: Int32;
  revisionHistoryLimit?: Int32;
  selector: LabelSelector;
  template: PodTemplateSpec;
  updateStrategy?: DaemonSetUpdateStrategy;
}

/** Kubernetes' DaemonSetStatus. See `kubectl explain daemonsets.status`. */
export interface DaemonSetStatus {
  collisionCount?: Int32;
  conditions?: DaemonSetCondition[];
  currentNumberScheduled: Int32;
  desiredNumberScheduled: Int32;
  numberAvailable?: Int32;
  numberMisscheduled: Int32;
  numberReady: Int32;
  numberUnavailable?: Int32;
  observedGeneration?: Int64;
  updatedNumberScheduled?: Int32;
}

/** Kubernetes' DaemonSetUpdateStrategy. See `kubectl explain daemonsets.spec.updateStrategy`. */
export interface DaemonSetUpdateStrategy {
  rollingUpdate?: RollingUpdateDaemonSet;
  type?: "OnDelete" | "RollingUpdate" | "";
}

/** Kubernetes' Deployment. See `kubectl explain deployments`. */
export interface Deployment {
  apiVersion: "apps/v1";
  kind: "Deployment";
  metadata: ObjectMeta;
  spec?: DeploymentSpec;
  status?: DeploymentStatus;
}
export const Deployment: BuiltInKind<Deployment, true> = { apiVersion: "apps/v1", kind: "Deployment", plural: "deployments", namespaced: true, shortNames: ["deploy"], subresources: ["scale", "status"] };

/** Kubernetes' DeploymentCondition. See `kubectl explain deployments.status.conditions`. */
export interface DeploymentCondition {
  lastTransitionTime?: Time;
  lastUpdateTime?: Time;
  message?: string;
  reason?: string;
  status: string;
  type: string;
}

/** Kubernetes' DeploymentSpec. See `kubectl explain deployments.spec`. */
export interface DeploymentSpec {
  minReadySeconds?: Int32;
  paused?: boolean;
  progressDeadlineSeconds?: Int32;
  replicas?: Int32;
  revisionHistoryLimit?: Int32;
  selector: LabelSelector;
  strategy?: DeploymentStrategy;
  template: PodTemplateSpec;
}

/** Kubernetes' DeploymentStatus. See `kubectl explain deployments.status`. */
export interface DeploymentStatus {
  availableReplicas?: Int32;
  collisionCount?: Int32;
  conditions?: DeploymentCondition[];
  observedGeneration?: Int64;
  readyReplicas?: Int32;
  replicas?: Int32;
  terminatingReplicas?: Int32;
  unavailableReplicas?: Int32;
  updatedReplicas?: Int32;
}

/** Kubernetes' DeploymentStrategy. See `kubectl explain deployments.spec.strategy`. */
export interface DeploymentStrategy {
  rollingUpdate?: RollingUpdateDeployment;
  type?: "Recreate" | "RollingUpdate" | "";
}

/** Kubernetes' Device. See `kubectl explain resourceslices.spec.devices`. */
export interface Device {
  allNodes?: boolean;
  allowMultipleAllocations?: boolean;
  attributes?: Record<string, DeviceAttribute>;
  bindingConditions?: string[];
  bindingFailureConditions?: string[];
  bindsToNode?: boolean;
  capacity?: Record<string, DeviceCapacity>;
  consumesCounters?: DeviceCounterConsumption[];
  name: string;
  nodeName?: string;
  nodeSelector?: NodeSelector;
  taints?: DeviceTaint[];
}

/** Kubernetes' DeviceAllocationConfiguration. See `kubectl explain resourceclaims.status.allocation.devices.config`. */
export interface DeviceAllocationConfiguration {
  opaque?: OpaqueDeviceConfiguration;
  requests?: string[];
  source: string;
}

/** Kubernetes' DeviceAllocationResult. See `kubectl explain resourceclaims.status.allocation.devices`. */
export interface DeviceAllocationResult {
  config?: DeviceAllocationConfiguration[];
  results?: DeviceRequestAllocationResult[];
}

/** Kubernetes' DeviceAttribute. See `kubectl explain resourceslices.spec.devices.attributes`. */
export interface DeviceAttribute {
  bool?: boolean;
  int?: Int64;
  string?: string;
  version?: string;
}

/** Kubernetes' DeviceCapacity. See `kubectl explain resourceslices.spec.devices.capacity`. */
export interface DeviceCapacity {
  requestPolicy?: CapacityRequestPolicy;
  value: Quantity;
}

/** Kubernetes' DeviceClaim. See `kubectl explain resourceclaims.spec.devices`. */
export interface DeviceClaim {
  config?: DeviceClaimConfiguration[];
  constraints?: DeviceConstraint[];
  requests?: DeviceRequest[];
}

/** Kubernetes' DeviceClaimConfiguration. See `kubectl explain resourceclaims.spec.devices.config`. */
export interface DeviceClaimConfiguration {
  opaque?: OpaqueDeviceConfiguration;
  requests?: string[];
}

/** Kubernetes' DeviceClass. See `kubectl explain deviceclasses`. */
export interface DeviceClass {
  apiVersion: "resource.k8s.io/v1";
  kind: "DeviceClass";
  metadata: ObjectMeta;
  spec: DeviceClassSpec;
}
export const DeviceClass: BuiltInKind<DeviceClass, false> = { apiVersion: "resource.k8s.io/v1", kind: "DeviceClass", plural: "deviceclasses", namespaced: false, shortNames: [], subresources: [] };

/** Kubernetes' DeviceClassConfiguration. See `kubectl explain deviceclasses.spec.config`. */
export interface DeviceClassConfiguration {
  opaque?: OpaqueDeviceConfiguration;
}

/** Kubernetes' DeviceClassSpec. See `kubectl explain deviceclasses.spec`. */
export interface DeviceClassSpec {
  config?: DeviceClassConfiguration[];
  extendedResourceName?: string;
  selectors?: DeviceSelector[];
}

/** Kubernetes' DeviceConstraint. See `kubectl explain resourceclaims.spec.devices.constraints`. */
export interface DeviceConstraint {
  distinctAttribute?: string;
  matchAttribute?: string;
  requests?: string[];
}

/** Kubernetes' DeviceCounterConsumption. See `kubectl explain resourceslices.spec.devices.consumesCounters`. */
export interface DeviceCounterConsumption {
  counterSet: string;
  counters: Record<string, Counter>;
}

/** Kubernetes' DeviceRequest. See `kubectl explain resourceclaims.spec.devices.requests`. */
export interface DeviceRequest {
  exactly?: ExactDeviceRequest;
  firstAvailable?: DeviceSubRequest[];
  name: string;
}

/** Kubernetes' DeviceRequestAllocationResult. See `kubectl explain resourceclaims.status.allocation.devices.results`. */
export interface DeviceRequestAllocationResult {
  adminAccess?: boolean;
  bindingConditions?: string[];
  bindingFailureConditions?: string[];
  consumedCapacity?: Record<string, Quantity>;
  device: string;
  driver: string;
  pool: string;
  request: string;
  shareID?: string;
  tolerations?: DeviceToleration[];
}

/** Kubernetes' DeviceSelector. See `kubectl explain deviceclasses.spec.selectors`. */
export interface DeviceSelector {
  cel?: CELDeviceSelector;
}

/** Kubernetes' DeviceSubRequest. See `kubectl explain resourceclaims.spec.devices.requests.firstAvailable`. */
export interface DeviceSubRequest {
  allocationMode?: string;
  capacity?: CapacityRequirements;
  count?: Int64;
  deviceClassName: string;
  name: string;
  selectors?: DeviceSelector[];
  tolerations?: DeviceToleration[];
}

/** Kubernetes' DeviceTaint. See `kubectl explain resourceslices.spec.devices.taints`. */
export interface DeviceTaint {
  effect: "NoExecute" | "NoSchedule";
  key: string;
  timeAdded?: Time;
  value?: string;
}

/** Kubernetes' DeviceToleration. See `kubectl explain resourceclaims.spec.devices.requests.exactly.tolerations`. */
export interface DeviceToleration {
  effect?: "NoExecute" | "NoSchedule" | "";
  key?: string;
  operator?: "Equal" | "Exists" | "";
  tolerationSeconds?: Int64;
  value?: string;
}

/** Kubernetes' EndpointPort. See `kubectl explain endpointslices.ports`. */
export interface DiscoveryEndpointPort {
  appProtocol?: string;
  name?: string;
  port?: Int32;
  protocol?: "SCTP" | "TCP" | "UDP" | "";
}

/** Kubernetes' DownwardAPIProjection. See `kubectl explain pods.spec.volumes.projected.sources.downwardAPI`. */
export interface DownwardAPIProjection {
  items?: DownwardAPIVolumeFile[];
}

/** Kubernetes' DownwardAPIVolumeFile. See `kubectl explain pods.spec.volumes.downwardAPI.items`. */
export interface DownwardAPIVolumeFile {
  fieldRef?: ObjectFieldSelector;
  mode?: Int32;
  path: string;
  resourceFieldRef?: ResourceFieldSelector;
}

/** Kubernetes' DownwardAPIVolumeSource. See `kubectl explain pods.spec.volumes.downwardAPI`. */
export interface DownwardAPIVolumeSource {
  defaultMode?: Int32;
  items?: DownwardAPIVolumeFile[];
}

/** Kubernetes' EmbeddedDeleteOptions. */
export interface EmbeddedDeleteOptions {
  apiVersion?: string;
  dryRun?: string[];
  gracePeriodSeconds?: Int64;
  ignoreStoreReadErrorWithClusterBreakingPotential?: boolean;
  kind?: string;
  orphanDependents?: boolean;
  preconditions?: Preconditions;
  propagationPolicy?: string;
}

/** Kubernetes' EmbeddedPersistentVolumeClaim. See `kubectl explain statefulsets.spec.volumeClaimTemplates`. */
export interface EmbeddedPersistentVolumeClaim {
  apiVersion?: string;
  kind?: string;
  metadata?: ObjectMeta;
  spec?: PersistentVolumeClaimSpec;
  status?: PersistentVolumeClaimStatus;
}

/** Kubernetes' EmptyDirVolumeSource. See `kubectl explain pods.spec.volumes.emptyDir`. */
export interface EmptyDirVolumeSource {
  medium?: string;
  sizeLimit?: Quantity;
}

/** Kubernetes' Endpoint. See `kubectl explain endpointslices.endpoints`. */
export interface Endpoint {
  addresses: string[];
  conditions?: EndpointConditions;
  deprecatedTopology?: Record<string, string>;
  hints?: EndpointHints;
  hostname?: string;
  nodeName?: string;
  targetRef?: ObjectReference;
  zone?: string;
}

/** Kubernetes' EndpointAddress. See `kubectl explain endpoints.subsets.addresses`. */
export interface EndpointAddress {
  hostname?: string;
  ip: string;
  nodeName?: string;
  targetRef?: ObjectReference;
}

/** Kubernetes' EndpointConditions. See `kubectl explain endpointslices.endpoints.conditions`. */
export interface EndpointConditions {
  ready?: boolean;
  serving?: boolean;
  terminating?: boolean;
}

/** Kubernetes' EndpointHints. See `kubectl explain endpointslices.endpoints.hints`. */
export interface EndpointHints {
  forNodes?: ForNode[];
  forZones?: ForZone[];
}

/** Kubernetes' EndpointPort. See `kubectl explain endpoints.subsets.ports`. */
export interface EndpointPort {
  appProtocol?: string;
  name?: string;
  port: Int32;
  protocol?: "SCTP" | "TCP" | "UDP" | "";
}

/** Kubernetes' EndpointSlice. See `kubectl explain endpointslices`. */
export interface EndpointSlice {
  addressType: "FQDN" | "IPv4" | "IPv6";
  apiVersion: "discovery.k8s.io/v1";
  endpoints: Endpoint[];
  kind: "EndpointSlice";
  metadata: ObjectMeta;
  ports?: DiscoveryEndpointPort[];
}
export const EndpointSlice: BuiltInKind<EndpointSlice, true> = { apiVersion: "discovery.k8s.io/v1", kind: "EndpointSlice", plural: "endpointslices", namespaced: true, shortNames: [], subresources: [] };

/** Kubernetes' EndpointSubset. See `kubectl explain endpoints.subsets`. */
export interface EndpointSubset {
  addresses?: EndpointAddress[];
  notReadyAddresses?: EndpointAddress[];
  ports?: EndpointPort[];
}

/** Kubernetes' Endpoints. See `kubectl explain endpoints`. */
export interface Endpoints {
  apiVersion: "v1";
  kind: "Endpoints";
  metadata: ObjectMeta;
  subsets?: EndpointSubset[];
}
export const Endpoints: BuiltInKind<Endpoints, true> = { apiVersion: "v1", kind: "Endpoints", plural: "endpoints", namespaced: true, shortNames: ["ep"], subresources: [] };

/** Kubernetes' EnvFromSource. See `kubectl explain pods.spec.containers.envFrom`. */
export interface EnvFromSource {
  configMapRef?: ConfigMapEnvSource;
  prefix?: string;
  secretRef?: SecretEnvSource;
}

/** Kubernetes' EnvVar. See `kubectl explain pods.spec.containers.env`. */
export interface EnvVar {
  name: string;
  value?: string;
  valueFrom?: EnvVarSource;
}

/** Kubernetes' EnvVarSource. See `kubectl explain pods.spec.containers.env.valueFrom`. */
export interface EnvVarSource {
  configMapKeyRef?: ConfigMapKeySelector;
  fieldRef?: ObjectFieldSelector;
  fileKeyRef?: FileKeySelector;
  resourceFieldRef?: ResourceFieldSelector;
  secretKeyRef?: SecretKeySelector;
}

/** Kubernetes' EphemeralContainer. See `kubectl explain pods.spec.ephemeralContainers`. */
export interface EphemeralContainer {
  args?: string[];
  command?: string[];
  env?: EnvVar[];
  envFrom?: EnvFromSource[];
  image?: string;
  imagePullPolicy?: "Always" | "IfNotPresent" | "Never" | "";
  lifecycle?: Lifecycle;
  livenessProbe?: Probe;
  name: string;
  ports?: ContainerPort[];
  readinessProbe?: Probe;
  resizePolicy?: ContainerResizePolicy[];
  resources?: ResourceRequirements;
  restartPolicy?: string;
  restartPolicyRules?: ContainerRestartRule[];
  securityContext?: SecurityContext;
  startupProbe?: Probe;
  stdin?: boolean;
  stdinOnce?: boolean;
  targetContainerName?: string;
  terminationMessagePath?: string;
  terminationMessagePolicy?: "FallbackToLogsOnError" | "File" | "";
  tty?: boolean;
  volumeDevices?: VolumeDevice[];
  volumeMounts?: VolumeMount[];
  workingDir?: string;
}

/** Kubernetes' EphemeralVolumeSource. See `kubectl explain pods.spec.volumes.ephemeral`. */
export interface EphemeralVolumeSource {
  volumeClaimTemplate?: PersistentVolumeClaimTemplate;
}

/** Kubernetes' Event. See `kubectl explain events`. */
export interface Event {
  action?: string;
  apiVersion: "v1";
  count?: Int32;
  eventTime?: Time;
  firstTimestamp?: Time;
  involvedObject: ObjectReference;
  kind: "Event";
  lastTimestamp?: Time;
  message?: string;
  metadata: ObjectMeta;
  reason?: string;
  related?: ObjectReference;
  reportingComponent?: string;
  reportingInstance?: string;
  series?: EventSeries;
  source?: EventSource;
  type?: string;
}
export const Event: BuiltInKind<Event, true> = { apiVersion: "v1", kind: "Event", plural: "events", namespaced: true, shortNames: ["ev"], subresources: [] };

/** Kubernetes' EventSeries. See `kubectl explain events.series`. */
export interface EventSeries {
  count?: Int32;
  lastObservedTime?: Time;
}

/** Kubernetes' EventSource. See `kubectl explain events.source`. */
export interface EventSource {
  component?: string;
  host?: string;
}

/** Kubernetes' Event. */
export interface EventsEvent {
  action?: string;
  apiVersion: "events.k8s.io/v1";
  deprecatedCount?: Int32;
  deprecatedFirstTimestamp?: Time;
  deprecatedLastTimestamp?: Time;
  deprecatedSource?: EventSource;
  eventTime: Time;
  kind: "Event";
  metadata: ObjectMeta;
  note?: string;
  reason?: string;
  regarding?: ObjectReference;
  related?: ObjectReference;
  reportingController?: string;
  reportingInstance?: string;
  series?: EventsEventSeries;
  type?: string;
}
export const EventsEvent: BuiltInKind<EventsEvent, true> = { apiVersion: "events.k8s.io/v1", kind: "Event", plural: "events", namespaced: true, shortNames: ["ev"], subresources: [] };

/** Kubernetes' EventSeries. */
export interface EventsEventSeries {
  count: Int32;
  lastObservedTime: Time;
}

/** Kubernetes' Eviction. */
export interface Eviction {
  apiVersion: "policy/v1";
  deleteOptions?: EmbeddedDeleteOptions;
  kind: "Eviction";
  metadata: ObjectMeta;
}

/** Kubernetes' ExactDeviceRequest. See `kubectl explain resourceclaims.spec.devices.requests.exactly`. */
export interface ExactDeviceRequest {
  adminAccess?: boolean;
  allocationMode?: string;
  capacity?: CapacityRequirements;
  count?: Int64;
  deviceClassName: string;
  selectors?: DeviceSelector[];
  tolerations?: DeviceToleration[];
}

/** Kubernetes' ExecAction. See `kubectl explain pods.spec.containers.livenessProbe.exec`. */
export interface ExecAction {
  command?: string[];
}

/** Kubernetes' ExemptPriorityLevelConfiguration. See `kubectl explain prioritylevelconfigurations.spec.exempt`. */
export interface ExemptPriorityLevelConfiguration {
  lendablePercent?: Int32;
  nominalConcurrencyShares?: Int32;
}

/** Kubernetes' ExpressionWarning. See `kubectl explain validatingadmissionpolicies.status.typeChecking.expressionWarnings`. */
export interface ExpressionWarning {
  fieldRef: string;
  warning: string;
}

/** Kubernetes' ExternalDocumentation. See `kubectl explain customresourcedefinitions.spec.versions.schema.openAPIV3Schema.externalDocs`. */
export interface ExternalDocumentation {
  description?: string;
  url?: string;
}

/** Kubernetes' ExternalMetricSource. See `kubectl explain horizontalpodautoscalers.spec.metrics.external`. */
export interface ExternalMetricSource {
  metric: MetricIdentifier;
  target: MetricTarget;
}

/** Kubernetes' ExternalMetricStatus. See `kubectl explain horizontalpodautoscalers.status.currentMetrics.external`. */
export interface ExternalMetricStatus {
  current: MetricValueStatus;
  metric: MetricIdentifier;
}

/** Kubernetes' FCVolumeSource. See `kubectl explain persistentvolumes.spec.fc`. */
export interface FCVolumeSource {
  fsType?: string;
  lun?: Int32;
  readOnly?: boolean;
  targetWWNs?: string[];
  wwids?: string[];
}

/** Kubernetes' FieldSelectorAttributes. See `kubectl explain localsubjectaccessreviews.spec.resourceAttributes.fieldSelector`. */
export interface FieldSelectorAttributes {
  rawSelector?: string;
  requirements?: FieldSelectorRequirement[];
}

/** Kubernetes' FieldSelectorRequirement. See `kubectl explain localsubjectaccessreviews.spec.resourceAttributes.fieldSelector.requirements`. */
export interface FieldSelectorRequirement {
  key: string;
  operator: string;
  values?: string[];
}

/** Kubernetes' FileKeySelector. See `kubectl explain pods.spec.containers.env.valueFrom.fileKeyRef`. */
export interface FileKeySelector {
  key: string;
  optional?: boolean;
  path: string;
  volumeName: string;
}

/** Kubernetes' FlexPersistentVolumeSource. See `kubectl explain persistentvolumes.spec.flexVolume`. */
export interface FlexPersistentVolumeSource {
  driver: string;
  fsType?: string;
  options?: Record<string, string>;
  readOnly?: boolean;
  secretRef?: SecretReference;
}

/** Kubernetes' FlexVolumeSource. See `kubectl explain pods.spec.volumes.flexVolume`. */
export interface FlexVolumeSource {
  driver: string;
  fsType?: string;
  options?: Record<string, string>;
  readOnly?: boolean;
  secretRef?: LocalObjectReference;
}

/** Kubernetes' FlockerVolumeSource. See `kubectl explain persistentvolumes.spec.flocker`. */
export interface FlockerVolumeSource {
  datasetName?: string;
  datasetUUID?: string;
}

/** Kubernetes' FlowDistinguisherMethod. See `kubectl explain flowschemas.spec.distinguisherMethod`. */
export interface FlowDistinguisherMethod {
  type: string;
}

/** Kubernetes' FlowSchema. See `kubectl explain flowschemas`. */
export interface FlowSchema {
  apiVersion: "flowcontrol.apiserver.k8s.io/v1";
  kind: "FlowSchema";
  metadata: ObjectMeta;
  spec?: FlowSchemaSpec;
  status?: FlowSchemaStatus;
}
export const FlowSchema: BuiltInKind<FlowSchema, false> = { apiVersion: "flowcontrol.apiserver.k8s.io/v1", kind: "FlowSchema", plural: "flowschemas", namespaced: false, shortNames: [], subresources: ["status"] };

/** Kubernetes' FlowSchemaCondition. See `kubectl explain flowschemas.status.conditions`. */
export interface FlowSchemaCondition {
  lastTransitionTime?: Time;
  message?: string;
  reason?: string;
  status?: string;
  type?: string;
}

/** Kubernetes' FlowSchemaSpec. See `kubectl explain flowschemas.spec`. */
export interface FlowSchemaSpec {
  distinguisherMethod?: FlowDistinguisherMethod;
  matchingPrecedence?: Int32;
  priorityLevelConfiguration: PriorityLevelConfigurationReference;
  rules?: PolicyRulesWithSubjects[];
}

/** Kubernetes' FlowSchemaStatus. See `kubectl explain flowschemas.status`. */
export interface FlowSchemaStatus {
  conditions?: FlowSchemaCondition[];
}

/** Kubernetes' Subject. See `kubectl explain flowschemas.spec.rules.subjects`. */
export interface FlowcontrolSubject {
  group?: GroupSubject;
  kind: string;
  serviceAccount?: ServiceAccountSubject;
  user?: UserSubject;
}

/** Kubernetes' ForNode. See `kubectl explain endpointslices.endpoints.hints.forNodes`. */
export interface ForNode {
  name: string;
}

/** Kubernetes' ForZone. See `kubectl explain endpointslices.endpoints.hints.forZones`. */
export interface ForZone {
  name: string;
}

/** Kubernetes' GCEPersistentDiskVolumeSource. See `kubectl explain persistentvolumes.spec.gcePersistentDisk`. */
export interface GCEPersistentDiskVolumeSource {
  fsType?: string;
  partition?: Int32;
  pdName: string;
  readOnly?: boolean;
}

/** Kubernetes' GRPCAction. See `kubectl explain pods.spec.containers.livenessProbe.grpc`. */
export interface GRPCAction {
  port: Int32;
  service?: string;
}

/** Kubernetes' GitRepoVolumeSource. See `kubectl explain pods.spec.volumes.gitRepo`. */
export interface GitRepoVolumeSource {
  directory?: string;
  repository: string;
  revision?: string;
}

/** Kubernetes' GlusterfsPersistentVolumeSource. See `kubectl explain persistentvolumes.spec.glusterfs`. */
export interface GlusterfsPersistentVolumeSource {
  endpoints: string;
  endpointsNamespace?: string;
  path: string;
  readOnly?: boolean;
}

/** Kubernetes' GlusterfsVolumeSource. See `kubectl explain pods.spec.volumes.glusterfs`. */
export interface GlusterfsVolumeSource {
  endpoints: string;
  path: string;
  readOnly?: boolean;
}

/** Kubernetes' GroupSubject. See `kubectl explain flowschemas.spec.rules.subjects.group`. */
export interface GroupSubject {
  name: string;
}

/** Kubernetes' HPAScalingPolicy. See `kubectl explain horizontalpodautoscalers.spec.behavior.scaleDown.policies`. */
export interface HPAScalingPolicy {
  periodSeconds: Int32;
  type: string;
  value: Int32;
}

/** Kubernetes' HPAScalingRules. See `kubectl explain horizontalpodautoscalers.spec.behavior.scaleDown`. */
export interface HPAScalingRules {
  policies?: HPAScalingPolicy[];
  selectPolicy?: string;
  stabilizationWindowSeconds?: Int32;
  tolerance?: Quantity;
}

/** Kubernetes' HTTPGetAction. See `kubectl explain pods.spec.containers.livenessProbe.httpGet`. */
export interface HTTPGetAction {
  host?: string;
  httpHeaders?: HTTPHeader[];
  path?: string;
  port: IntOrString;
  scheme?: "HTTP" | "HTTPS" | "";
}

/** Kubernetes' HTTPHeader. See `kubectl explain pods.spec.containers.livenessProbe.httpGet.httpHeaders`. */
export interface HTTPHeader {
  name: string;
  value?: string;
}

/** Kubernetes' HTTPIngressPath. See `kubectl explain ingresses.spec.rules.http.paths`. */
export interface HTTPIngressPath {
  backend: IngressBackend;
  path?: string;
  pathType: "Exact" | "ImplementationSpecific" | "Prefix";
}

/** Kubernetes' HTTPIngressRuleValue. See `kubectl explain ingresses.spec.rules.http`. */
export interface HTTPIngressRuleValue {
  paths: HTTPIngressPath[];
}

/** Kubernetes' HorizontalPodAutoscaler. See `kubectl explain horizontalpodautoscalers`. */
export interface HorizontalPodAutoscaler {
  apiVersion: "autoscaling/v2";
  kind: "HorizontalPodAutoscaler";
  metadata: ObjectMeta;
  spec?: HorizontalPodAutoscalerSpec;
  status?: HorizontalPodAutoscalerStatus;
}
export const HorizontalPodAutoscaler: BuiltInKind<HorizontalPodAutoscaler, true> = { apiVersion: "autoscaling/v2", kind: "HorizontalPodAutoscaler", plural: "horizontalpodautoscalers", namespaced: true, shortNames: ["hpa"], subresources: ["status"] };

/** Kubernetes' HorizontalPodAutoscalerBehavior. See `kubectl explain horizontalpodautoscalers.spec.behavior`. */
export interface HorizontalPodAutoscalerBehavior {
  scaleDown?: HPAScalingRules;
  scaleUp?: HPAScalingRules;
}

/** Kubernetes' HorizontalPodAutoscalerCondition. See `kubectl explain horizontalpodautoscalers.status.conditions`. */
export interface HorizontalPodAutoscalerCondition {
  lastTransitionTime?: Time;
  message?: string;
  reason?: string;
  status: string;
  type: string;
}

/** Kubernetes' HorizontalPodAutoscalerSpec. See `kubectl explain horizontalpodautoscalers.spec`. */
export interface HorizontalPodAutoscalerSpec {
  behavior?: HorizontalPodAutoscalerBehavior;
  maxReplicas: Int32;
  metrics?: MetricSpec[];
  minReplicas?: Int32;
  scaleTargetRef: CrossVersionObjectReference;
}

/** Kubernetes' HorizontalPodAutoscalerStatus. See `kubectl explain horizontalpodautoscalers.status`. */
export interface HorizontalPodAutoscalerStatus {
  conditions?: HorizontalPodAutoscalerCondition[];
  currentMetrics?: MetricStatus[];
  currentReplicas?: Int32;
  desiredReplicas: Int32;
  lastScaleTime?: Time;
  observedGeneration?: Int64;
}

/** Kubernetes' HostAlias. See `kubectl explain pods.spec.hostAliases`. */
export interface HostAlias {
  hostnames?: string[];
  ip: string;
}

/** Kubernetes' HostIP. See `kubectl explain pods.status.hostIPs`. */
export interface HostIP {
  ip: string;
}

/** Kubernetes' HostPathVolumeSource. See `kubectl explain persistentvolumes.spec.hostPath`. */
export interface HostPathVolumeSource {
  path: string;
  type?: "" | "BlockDevice" | "CharDevice" | "Directory" | "DirectoryOrCreate" | "File" | "FileOrCreate" | "Socket";
}

/** Kubernetes' IPAddress. See `kubectl explain ipaddresses`. */
export interface IPAddress {
  apiVersion: "networking.k8s.io/v1";
  kind: "IPAddress";
  metadata: ObjectMeta;
  spec?: IPAddressSpec;
}
export const IPAddress: BuiltInKind<IPAddress, false> = { apiVersion: "networking.k8s.io/v1", kind: "IPAddress", plural: "ipaddresses", namespaced: false, shortNames: ["ip"], subresources: [] };

/** Kubernetes' IPAddressSpec. See `kubectl explain ipaddresses.spec`. */
export interface IPAddressSpec {
  parentRef: ParentReference;
}

/** Kubernetes' IPBlock. See `kubectl explain networkpolicies.spec.egress.to.ipBlock`. */
export interface IPBlock {
  cidr: string;
  except?: string[];
}

/** Kubernetes' ISCSIPersistentVolumeSource. See `kubectl explain persistentvolumes.spec.iscsi`. */
export interface ISCSIPersistentVolumeSource {
  chapAuthDiscovery?: boolean;
  chapAuthSession?: boolean;
  fsType?: string;
  initiatorName?: string;
  iqn: string;
  iscsiInterface?: string;
  lun: Int32;
  portals?: string[];
  readOnly?: boolean;
  secretRef?: SecretReference;
  targetPortal: string;
}

/** Kubernetes' ISCSIVolumeSource. See `kubectl explain pods.spec.volumes.iscsi`. */
export interface ISCSIVolumeSource {
  chapAuthDiscovery?: boolean;
  chapAuthSession?: boolean;
  fsType?: string;
  initiatorName?: string;
  iqn: string;
  iscsiInterface?: string;
  lun?: Int32;
  portals?: string[];
  readOnly?: boolean;
  secretRef?: LocalObjectReference;
  targetPortal: string;
}

/** Kubernetes' ImageVolumeSource. See `kubectl explain pods.spec.volumes.image`. */
export interface ImageVolumeSource {
  pullPolicy?: "Always" | "IfNotPresent" | "Never" | "";
  reference?: string;
}

/** Kubernetes' Ingress. See `kubectl explain ingresses`. */
export interface Ingress {
  apiVersion: "networking.k8s.io/v1";
  kind: "Ingress";
  metadata: ObjectMeta;
  spec?: IngressSpec;
  status?: IngressStatus;
}
export const Ingress: BuiltInKind<Ingress, true> = { apiVersion: "networking.k8s.io/v1", kind: "Ingress", plural: "ingresses", namespaced: true, shortNames: ["ing"], subresources: ["status"] };

/** Kubernetes' IngressBackend. See `kubectl explain ingresses.spec.defaultBackend`. */
export interface IngressBackend {
  resource?: TypedLocalObjectReference;
  service?: IngressServiceBackend;
}

/** Kubernetes' IngressClass. See `kubectl explain ingressclasses`. */
export interface IngressClass {
  apiVersion: "networking.k8s.io/v1";
  kind: "IngressClass";
  metadata: ObjectMeta;
  spec?: IngressClassSpec;
}
export const IngressClass: BuiltInKind<IngressClass, false> = { apiVersion: "networking.k8s.io/v1", kind: "IngressClass", plural: "ingressclasses", namespaced: false, shortNames: [], subresources: [] };

/** Kubernetes' IngressClassParametersReference. See `kubectl explain ingressclasses.spec.parameters`. */
export interface IngressClassParametersReference {
  apiGroup?: string;
  kind: string;
  name: string;
  namespace?: string;
  scope?: string;
}

/** Kubernetes' IngressClassSpec. See `kubectl explain ingressclasses.spec`. */
export interface IngressClassSpec {
  controller?: string;
  parameters?: IngressClassParametersReference;
}

/** Kubernetes' IngressLoadBalancerIngress. See `kubectl explain ingresses.status.loadBalancer.ingress`. */
export interface IngressLoadBalancerIngress {
  hostname?: string;
  ip?: string;
  ports?: IngressPortStatus[];
}

/** Kubernetes' IngressLoadBalancerStatus. See `kubectl explain ingresses.status.loadBalancer`. */
export interface IngressLoadBalancerStatus {
  ingress?: IngressLoadBalancerIngress[];
}

/** Kubernetes' IngressPortStatus. See `kubectl explain ingresses.status.loadBalancer.ingress.ports`. */
export interface IngressPortStatus {
  error?: string;
  port: Int32;
  protocol: "SCTP" | "TCP" | "UDP";
}

/** Kubernetes' IngressRule. See `kubectl explain ingresses.spec.rules`. */
export interface IngressRule {
  host?: string;
  http?: HTTPIngressRuleValue;
}

/** Kubernetes' IngressServiceBackend. See `kubectl explain ingresses.spec.defaultBackend.service`. */
export interface IngressServiceBackend {
  name: string;
  port?: ServiceBackendPort;
}

/** Kubernetes' IngressSpec. See `kubectl explain ingresses.spec`. */
export interface IngressSpec {
  defaultBackend?: IngressBackend;
  ingressClassName?: string;
  rules?: IngressRule[];
  tls?: IngressTLS[];
}

/** Kubernetes' IngressStatus. See `kubectl explain ingresses.status`. */
export interface IngressStatus {
  loadBalancer?: IngressLoadBalancerStatus;
}

/** Kubernetes' IngressTLS. See `kubectl explain ingresses.spec.tls`. */
export interface IngressTLS {
  hosts?: string[];
  secretName?: string;
}

/** Kubernetes' JSONSchemaProps. See `kubectl explain customresourcedefinitions.spec.versions.schema.openAPIV3Schema`. */
export interface JSONSchemaProps {
  $ref?: string;
  $schema?: string;
  additionalItems?: JsonValue;
  additionalProperties?: JsonValue;
  allOf?: JSONSchemaProps[];
  anyOf?: JSONSchemaProps[];
  default?: JsonValue;
  definitions?: Record<string, JSONSchemaProps>;
  dependencies?: Record<string, JsonValue>;
  description?: string;
  enum?: JsonValue[];
  example?: JsonValue;
  exclusiveMaximum?: boolean;
  exclusiveMinimum?: boolean;
  externalDocs?: ExternalDocumentation;
  format?: string;
  id?: string;
  items?: JsonValue;
  maxItems?: Int64;
  maxLength?: Int64;
  maxProperties?: Int64;
  maximum?: number;
  minItems?: Int64;
  minLength?: Int64;
  minProperties?: Int64;
  minimum?: number;
  multipleOf?: number;
  not?: JSONSchemaProps;
  nullable?: boolean;
  oneOf?: JSONSchemaProps[];
  pattern?: string;
  patternProperties?: Record<string, JSONSchemaProps>;
  properties?: Record<string, JSONSchemaProps>;
  required?: string[];
  title?: string;
  type?: string;
  uniqueItems?: boolean;
  "x-kubernetes-embedded-resource"?: boolean;
  "x-kubernetes-int-or-string"?: boolean;
  "x-kubernetes-list-map-keys"?: string[];
  "x-kubernetes-list-type"?: string;
  "x-kubernetes-map-type"?: string;
  "x-kubernetes-preserve-unknown-fields"?: boolean;
  "x-kubernetes-validations"?: ValidationRule[];
}

/** Kubernetes' Job. See `kubectl explain jobs`. */
export interface Job {
  apiVersion: "batch/v1";
  kind: "Job";
  metadata: ObjectMeta;
  spec?: JobSpec;
  status?: JobStatus;
}
export const Job: BuiltInKind<Job, true> = { apiVersion: "batch/v1", kind: "Job", plural: "jobs", namespaced: true, shortNames: [], subresources: ["status"] };

/** Kubernetes' JobCondition. See `kubectl explain jobs.status.conditions`. */
export interface JobCondition {
  lastProbeTime?: Time;
  lastTransitionTime?: Time;
  message?: string;
  reason?: string;
  status: string;
  type: string;
}

/** Kubernetes' JobSpec. See `kubectl explain jobs.spec`. */
export interface JobSpec {
  activeDeadlineSeconds?: Int64;
  backoffLimit?: Int32;
  backoffLimitPerIndex?: Int32;
  completionMode?: "Indexed" | "NonIndexed" | "";
  completions?: Int32;
  managedBy?: string;
  manualSelector?: boolean;
  maxFailedIndexes?: Int32;
  parallelism?: Int32;
  podFailurePolicy?: PodFailurePolicy;
  podReplacementPolicy?: "Failed" | "TerminatingOrFailed" | "";
  selector?: LabelSelector;
  successPolicy?: SuccessPolicy;
  suspend?: boolean;
  template: PodTemplateSpec;
  ttlSecondsAfterFinished?: Int32;
}

/** Kubernetes' JobStatus. See `kubectl explain jobs.status`. */
export interface JobStatus {
  active?: Int32;
  completedIndexes?: string;
  completionTime?: Time;
  conditions?: JobCondition[];
  failed?: Int32;
  failedIndexes?: string;
  ready?: Int32;
  startTime?: Time;
  succeeded?: Int32;
  terminating?: Int32;
  uncountedTerminatedPods?: UncountedTerminatedPods;
}

/** Kubernetes' JobTemplateSpec. See `kubectl explain cronjobs.spec.jobTemplate`. */
export interface JobTemplateSpec {
  metadata?: ObjectMeta;
  spec?: JobSpec;
}

/** Kubernetes' KeyToPath. See `kubectl explain pods.spec.volumes.configMap.items`. */
export interface KeyToPath {
  key: string;
  mode?: Int32;
  path: string;
}

/** Kubernetes' LabelSelector. See `kubectl explain csistoragecapacities.nodeTopology`. */
export interface LabelSelector {
  matchExpressions?: LabelSelectorRequirement[];
  matchLabels?: Record<string, string>;
}

/** Kubernetes' LabelSelectorAttributes. See `kubectl explain localsubjectaccessreviews.spec.resourceAttributes.labelSelector`. */
export interface LabelSelectorAttributes {
  rawSelector?: string;
  requirements?: LabelSelectorRequirement[];
}

/** Kubernetes' LabelSelectorRequirement. See `kubectl explain csistoragecapacities.nodeTopology.matchExpressions`. */
export interface LabelSelectorRequirement {
  key: string;
  operator: string;
  values?: string[];
}

/** Kubernetes' Lease. See `kubectl explain leases`. */
export interface Lease {
  apiVersion: "coordination.k8s.io/v1";
  kind: "Lease";
  metadata: ObjectMeta;
  spec?: LeaseSpec;
}
export const Lease: BuiltInKind<Lease, true> = { apiVersion: "coordination.k8s.io/v1", kind: "Lease", plural: "leases", namespaced: true, shortNames: [], subresources: [] };

/** Kubernetes' LeaseSpec. See `kubectl explain leases.spec`. */
export interface LeaseSpec {
  acquireTime?: Time;
  holderIdentity?: string;
  leaseDurationSeconds?: Int32;
  leaseTransitions?: Int32;
  preferredHolder?: string;
  renewTime?: Time;
  strategy?: string;
}

/** Kubernetes' Lifecycle. See `kubectl explain pods.spec.containers.lifecycle`. */
export interface Lifecycle {
  postStart?: LifecycleHandler;
  preStop?: LifecycleHandler;
  stopSignal?: "SIGABRT" | "SIGALRM" | "SIGBUS" | "SIGCHLD" | "SIGCLD" | "SIGCONT" | "SIGFPE" | "SIGHUP" | "SIGILL" | "SIGINT" | "SIGIO" | "SIGIOT" | "SIGKILL" | "SIGPIPE" | "SIGPOLL" | "SIGPROF" | "SIGPWR" | "SIGQUIT" | "SIGRTMAX" | "SIGRTMAX-1" | "SIGRTMAX-10" | "SIGRTMAX-11" | "SIGRTMAX-12" | "SIGRTMAX-13" | "SIGRTMAX-14" | "SIGRTMAX-2" | "SIGRTMAX-3" | "SIGRTMAX-4" | "SIGRTMAX-5" | "SIGRTMAX-6" | "SIGRTMAX-7" | "SIGRTMAX-8" | "SIGRTMAX-9" | "SIGRTMIN" | "SIGRTMIN+1" | "SIGRTMIN+10" | "SIGRTMIN+11" | "SIGRTMIN+12" | "SIGRTMIN+13" | "SIGRTMIN+14" | "SIGRTMIN+15" | "SIGRTMIN+2" | "SIGRTMIN+3" | "SIGRTMIN+4" | "SIGRTMIN+5" | "SIGRTMIN+6" | "SIGRTMIN+7" | "SIGRTMIN+8" | "SIGRTMIN+9" | "SIGSEGV" | "SIGSTKFLT" | "SIGSTOP" | "SIGSYS" | "SIGTERM" | "SIGTRAP" | "SIGTSTP" | "SIGTTIN" | "SIGTTOU" | "SIGURG" | "SIGUSR1" | "SIGUSR2" | "SIGVTALRM" | "SIGWINCH" | "SIGXCPU" | "SIGXFSZ" | "";
}

/** Kubernetes' LifecycleHandler. See `kubectl explain pods.spec.containers.lifecycle.postStart`. */
export interface LifecycleHandler {
  exec?: ExecAction;
  httpGet?: HTTPGetAction;
  sleep?: SleepAction;
  tcpSocket?: TCPSocketAction;
}

/** Kubernetes' LimitRange. See `kubectl explain limitranges`. */
export interface LimitRange {
  apiVersion: "v1";
  kind: "LimitRange";
  metadata: ObjectMeta;
  spec?: LimitRangeSpec;
}
export const LimitRange: BuiltInKind<LimitRange, true> = { apiVersion: "v1", kind: "LimitRange", plural: "limitranges", namespaced: true, shortNames: ["limits"], subresources: [] };

/** Kubernetes' LimitRangeItem. See `kubectl explain limitranges.spec.limits`. */
export interface LimitRangeItem {
  default?: Record<string, Quantity>;
  defaultRequest?: Record<string, Quantity>;
  max?: Record<string, Quantity>;
  maxLimitRequestRatio?: Record<string, Quantity>;
  min?: Record<string, Quantity>;
  type: string;
}

/** Kubernetes' LimitRangeSpec. See `kubectl explain limitranges.spec`. */
export interface LimitRangeSpec {
  limits: LimitRangeItem[];
}

/** Kubernetes' LimitResponse. See `kubectl explain prioritylevelconfigurations.spec.limited.limitResponse`. */
export interface LimitResponse {
  queuing?: QueuingConfiguration;
  type: string;
}

/** Kubernetes' LimitedPriorityLevelConfiguration. See `kubectl explain prioritylevelconfigurations.spec.limited`. */
export interface LimitedPriorityLevelConfiguration {
  borrowingLimitPercent?: Int32;
  lendablePercent?: Int32;
  limitResponse?: LimitResponse;
  nominalConcurrencyShares?: Int32;
}

/** Kubernetes' LinuxContainerUser. See `kubectl explain pods.status.containerStatuses.user.linux`. */
export interface LinuxContainerUser {
  gid: Int64;
  supplementalGroups?: Int64[];
  uid: Int64;
}

/** Kubernetes' LoadBalancerIngress. See `kubectl explain services.status.loadBalancer.ingress`. */
export interface LoadBalancerIngress {
  hostname?: string;
  ip?: string;
  ipMode?: string;
  ports?: PortStatus[];
}

/** Kubernetes' LoadBalancerStatus. See `kubectl explain services.status.loadBalancer`. */
export interface LoadBalancerStatus {
  ingress?: LoadBalancerIngress[];
}

/** Kubernetes' LocalObjectReference. See `kubectl explain serviceaccounts.imagePullSecrets`. */
export interface LocalObjectReference {
  name?: string;
}

/** Kubernetes' LocalSubjectAccessReview. See `kubectl explain localsubjectaccessreviews`. */
export interface LocalSubjectAccessReview {
  apiVersion: "authorization.k8s.io/v1";
  kind: "LocalSubjectAccessReview";
  metadata: ObjectMeta;
  spec: SubjectAccessReviewSpec;
  status?: SubjectAccessReviewStatus;
}
export const LocalSubjectAccessReview: BuiltInKind<LocalSubjectAccessReview, true> = { apiVersion: "authorization.k8s.io/v1", kind: "LocalSubjectAccessReview", plural: "localsubjectaccessreviews", namespaced: true, shortNames: [], subresources: [] };

/** Kubernetes' LocalVolumeSource. See `kubectl explain persistentvolumes.spec.local`. */
export interface LocalVolumeSource {
  fsType?: string;
  path: string;
}

/** Kubernetes' MatchCondition. See `kubectl explain mutatingwebhookconfigurations.webhooks.matchConditions`. */
export interface MatchCondition {
  expression: string;
  name: string;
}

/** Kubernetes' MatchResources. See `kubectl explain validatingadmissionpolicies.spec.matchConstraints`. */
export interface MatchResources {
  excludeResourceRules?: NamedRuleWithOperations[];
  matchPolicy?: "Equivalent" | "Exact" | "";
  namespaceSelector?: LabelSelector;
  objectSelector?: LabelSelector;
  resourceRules?: NamedRuleWithOperations[];
}

/** Kubernetes' MetricIdentifier. See `kubectl explain horizontalpodautoscalers.spec.metrics.external.metric`. */
export interface MetricIdentifier {
  name: string;
  selector?: LabelSelector;
}

/** Kubernetes' MetricSpec. See `kubectl explain horizontalpodautoscalers.spec.metrics`. */
export interface MetricSpec {
  containerResource?: ContainerResourceMetricSource;
  external?: ExternalMetricSource;
  object?: ObjectMetricSource;
  pods?: PodsMetricSource;
  resource?: ResourceMetricSource;
  type: string;
}

/** Kubernetes' MetricStatus. See `kubectl explain horizontalpodautoscalers.status.currentMetrics`. */
export interface MetricStatus {
  containerResource?: ContainerResourceMetricStatus;
  external?: ExternalMetricStatus;
  object?: ObjectMetricStatus;
  pods?: PodsMetricStatus;
  resource?: ResourceMetricStatus;
  type: string;
}

/** Kubernetes' MetricTarget. See `kubectl explain horizontalpodautoscalers.spec.metrics.containerResource.target`. */
export interface MetricTarget {
  averageUtilization?: Int32;
  averageValue?: Quantity;
  type: string;
  value?: Quantity;
}

/** Kubernetes' MetricValueStatus. See `kubectl explain horizontalpodautoscalers.status.currentMetrics.containerResource.current`. */
export interface MetricValueStatus {
  averageUtilization?: Int32;
  averageValue?: Quantity;
  value?: Quantity;
}

/** Kubernetes' ModifyVolumeStatus. See `kubectl explain persistentvolumeclaims.status.modifyVolumeStatus`. */
export interface ModifyVolumeStatus {
  status: "InProgress" | "Infeasible" | "Pending";
  targetVolumeAttributesClassName?: string;
}

/** Kubernetes' MutatingWebhook. See `kubectl explain mutatingwebhookconfigurations.webhooks`. */
export interface MutatingWebhook {
  admissionReviewVersions: string[];
  clientConfig: WebhookClientConfig;
  failurePolicy?: "Fail" | "Ignore" | "";
  matchConditions?: MatchCondition[];
  matchPolicy?: "Equivalent" | "Exact" | "";
  name: string;
  namespaceSelector?: LabelSelector;
  objectSelector?: LabelSelector;
  reinvocationPolicy?: string;
  rules?: RuleWithOperations[];
  sideEffects: "None" | "NoneOnDryRun" | "Some" | "Unknown";
  timeoutSeconds?: Int32;
}

/** Kubernetes' MutatingWebhookConfiguration. See `kubectl explain mutatingwebhookconfigurations`. */
export interface MutatingWebhookConfiguration {
  apiVersion: "admissionregistration.k8s.io/v1";
  kind: "MutatingWebhookConfiguration";
  metadata: ObjectMeta;
  webhooks?: MutatingWebhook[];
}
export const MutatingWebhookConfiguration: BuiltInKind<MutatingWebhookConfiguration, false> = { apiVersion: "admissionregistration.k8s.io/v1", kind: "MutatingWebhookConfiguration", plural: "mutatingwebhookconfigurations", namespaced: false, shortNames: [], subresources: [] };

/** Kubernetes' NFSVolumeSource. See `kubectl explain persistentvolumes.spec.nfs`. */
export interface NFSVolumeSource {
  path: string;
  readOnly?: boolean;
  server: string;
}

/** Kubernetes' NamedRuleWithOperations. See `kubectl explain validatingadmissionpolicies.spec.matchConstraints.excludeResourceRules`. */
export interface NamedRuleWithOperations {
  apiGroups?: string[];
  apiVersions?: string[];
  operations?: ("*" | "CONNECT" | "CREATE" | "DELETE" | "UPDATE")[];
  resourceNames?: string[];
  resources?: string[];
  scope?: string;
}

/** Kubernetes' Namespace. See `kubectl explain namespaces`. */
export interface Namespace {
  apiVersion: "v1";
  kind: "Namespace";
  metadata: ObjectMeta;
  spec?: NamespaceSpec;
  status?: NamespaceStatus;
}
export const Namespace: BuiltInKind<Namespace, false> = { apiVersion: "v1", kind: "Namespace", plural: "namespaces", namespaced: false, shortNames: ["ns"], subresources: ["finalize", "status"] };

/** Kubernetes' NamespaceCondition. See `kubectl explain namespaces.status.conditions`. */
export interface NamespaceCondition {
  lastTransitionTime?: Time;
  message?: string;
  reason?: string;
  status: string;
  type: string;
}

/** Kubernetes' NamespaceSpec. See `kubectl explain namespaces.spec`. */
export interface NamespaceSpec {
  finalizers?: string[];
}

/** Kubernetes' NamespaceStatus. See `kubectl explain namespaces.status`. */
export interface NamespaceStatus {
  conditions?: NamespaceCondition[];
  phase?: "Active" | "Terminating" | "";
}

/** Kubernetes' NetworkDeviceData. See `kubectl explain resourceclaims.status.devices.networkData`. */
export interface NetworkDeviceData {
  hardwareAddress?: string;
  interfaceName?: string;
  ips?: string[];
}

/** Kubernetes' NetworkPolicy. See `kubectl explain networkpolicies`. */
export interface NetworkPolicy {
  apiVersion: "networking.k8s.io/v1";
  kind: "NetworkPolicy";
  metadata: ObjectMeta;
  spec?: NetworkPolicySpec;
}
export const NetworkPolicy: BuiltInKind<NetworkPolicy, true> = { apiVersion: "networking.k8s.io/v1", kind: "NetworkPolicy", plural: "networkpolicies", namespaced: true, shortNames: ["netpol"], subresources: [] };

/** Kubernetes' NetworkPolicyEgressRule. See `kubectl explain networkpolicies.spec.egress`. */
export interface NetworkPolicyEgressRule {
  ports?: NetworkPolicyPort[];
  to?: NetworkPolicyPeer[];
}

/** Kubernetes' NetworkPolicyIngressRule. See `kubectl explain networkpolicies.spec.ingress`. */
export interface NetworkPolicyIngressRule {
  from?: NetworkPolicyPeer[];
  ports?: NetworkPolicyPort[];
}

/** Kubernetes' NetworkPolicyPeer. See `kubectl explain networkpolicies.spec.egress.to`. */
export interface NetworkPolicyPeer {
  ipBlock?: IPBlock;
  namespaceSelector?: LabelSelector;
  podSelector?: LabelSelector;
}

/** Kubernetes' NetworkPolicyPort. See `kubectl explain networkpolicies.spec.egress.ports`. */
export interface NetworkPolicyPort {
  endPort?: Int32;
  port?: IntOrString;
  protocol?: "SCTP" | "TCP" | "UDP" | "";
}

/** Kubernetes' NetworkPolicySpec. See `kubectl explain networkpolicies.spec`. */
export interface NetworkPolicySpec {
  egress?: NetworkPolicyEgressRule[];
  ingress?: NetworkPolicyIngressRule[];
  podSelector?: LabelSelector;
  policyTypes?: ("Egress" | "Ingress")[];
}

/** Kubernetes' Node. See `kubectl explain nodes`. */
export interface Node {
  apiVersion: "v1";
  kind: "Node";
  metadata: ObjectMeta;
  spec?: NodeSpec;
  status?: NodeStatus;
}
export const Node: BuiltInKind<Node, false> = { apiVersion: "v1", kind: "Node", plural: "nodes", namespaced: false, shortNames: ["no"], subresources: ["proxy", "status"] };

/** Kubernetes' NodeAddress. See `kubectl explain nodes.status.addresses`. */
export interface NodeAddress {
  address: string;
  type: string;
}

/** Kubernetes' NodeAffinity. See `kubectl explain pods.spec.affinity.nodeAffinity`. */
export interface NodeAffinity {
  preferredDuringSchedulingIgnoredDuringExecution?: PreferredSchedulingTerm[];
  requiredDuringSchedulingIgnoredDuringExecution?: NodeSelector;
}

/** Kubernetes' NodeCondition. See `kubectl explain nodes.status.conditions`. */
export interface NodeCondition {
  lastHeartbeatTime?: Time;
  lastTransitionTime?: Time;
  message?: string;
  reason?: string;
  status: string;
  type: string;
}

/** Kubernetes' NodeConfigSource. See `kubectl explain nodes.spec.configSource`. */
export interface NodeConfigSource {
  configMap?: ConfigMapNodeConfigSource;
}

/** Kubernetes' NodeConfigStatus. See `kubectl explain nodes.status.config`. */
export interface NodeConfigStatus {
  active?: NodeConfigSource;
  assigned?: NodeConfigSource;
  error?: string;
  lastKnownGood?: NodeConfigSource;
}

/** Kubernetes' NodeDaemonEndpoints. See `kubectl explain nodes.status.daemonEndpoints`. */
export interface NodeDaemonEndpoints {
  kubeletEndpoint?: DaemonEndpoint;
}

/** Kubernetes' NodeFeatures. See `kubectl explain nodes.status.features`. */
export interface NodeFeatures {
  supplementalGroupsPolicy?: boolean;
}

/** Kubernetes' NodeRuntimeHandler. See `kubectl explain nodes.status.runtimeHandlers`. */
export interface NodeRuntimeHandler {
  features?: NodeRuntimeHandlerFeatures;
  name?: string;
}

/** Kubernetes' NodeRuntimeHandlerFeatures. See `kubectl explain nodes.status.runtimeHandlers.features`. */
export interface NodeRuntimeHandlerFeatures {
  recursiveReadOnlyMounts?: boolean;
  userNamespaces?: boolean;
}

/** Kubernetes' NodeSelector. See `kubectl explain resourceslices.spec.nodeSelector`. */
export interface NodeSelector {
  nodeSelectorTerms: NodeSelectorTerm[];
}

/** Kubernetes' NodeSelectorRequirement. See `kubectl explain resourceslices.spec.nodeSelector.nodeSelectorTerms.matchExpressions`. */
export interface NodeSelectorRequirement {
  key: string;
  operator: "DoesNotExist" | "Exists" | "Gt" | "In" | "Lt" | "NotIn";
  values?: string[];
}

/** Kubernetes' NodeSelectorTerm. See `kubectl explain resourceslices.spec.nodeSelector.nodeSelectorTerms`. */
export interface NodeSelectorTerm {
  matchExpressions?: NodeSelectorRequirement[];
  matchFields?: NodeSelectorRequirement[];
}

/** Kubernetes' NodeSpec. See `kubectl explain nodes.spec`. */
export interface NodeSpec {
  configSource?: NodeConfigSource;
  externalID?: string;
  podCIDR?: string;
  podCIDRs?: string[];
  providerID?: string;
  taints?: Taint[];
  unschedulable?: boolean;
}

/** Kubernetes' NodeStatus. See `kubectl explain nodes.status`. */
export interface NodeStatus {
  addresses?: NodeAddress[];
  allocatable?: Record<string, Quantity>;
  capacity?: Record<string, Quantity>;
  conditions?: NodeCondition[];
  config?: NodeConfigStatus;
  daemonEndpoints?: NodeDaemonEndpoints;
  features?: NodeFeatures;
  images?: ContainerImage[];
  nodeInfo?: NodeSystemInfo;
  phase?: "Pending" | "Running" | "Terminated" | "";
  runtimeHandlers?: NodeRuntimeHandler[];
  volumesAttached?: AttachedVolume[];
  volumesInUse?: string[];
}

/** Kubernetes' NodeSwapStatus. See `kubectl explain nodes.status.nodeInfo.swap`. */
export interface NodeSwapStatus {
  capacity?: Int64;
}

/** Kubernetes' NodeSystemInfo. See `kubectl explain nodes.status.nodeInfo`. */
export interface NodeSystemInfo {
  architecture: string;
  bootID: string;
  containerRuntimeVersion: string;
  kernelVersion: string;
  kubeProxyVersion: string;
  kubeletVersion: string;
  machineID: string;
  operatingSystem: string;
  osImage: string;
  swap?: NodeSwapStatus;
  systemUUID: string;
}

/** Kubernetes' NonResourceAttributes. See `kubectl explain localsubjectaccessreviews.spec.nonResourceAttributes`. */
export interface NonResourceAttributes {
  path?: string;
  verb?: string;
}

/** Kubernetes' NonResourcePolicyRule. See `kubectl explain flowschemas.spec.rules.nonResourceRules`. */
export interface NonResourcePolicyRule {
  nonResourceURLs: string[];
  verbs: string[];
}

/** Kubernetes' NonResourceRule. See `kubectl explain selfsubjectrulesreviews.status.nonResourceRules`. */
export interface NonResourceRule {
  nonResourceURLs?: string[];
  verbs: string[];
}

/** Kubernetes' ObjectFieldSelector. See `kubectl explain pods.spec.containers.env.valueFrom.fieldRef`. */
export interface ObjectFieldSelector {
  apiVersion?: string;
  fieldPath: string;
}

/** Kubernetes' ObjectMetricSource. See `kubectl explain horizontalpodautoscalers.spec.metrics.object`. */
export interface ObjectMetricSource {
  describedObject: CrossVersionObjectReference;
  metric: MetricIdentifier;
  target: MetricTarget;
}

/** Kubernetes' ObjectMetricStatus. See `kubectl explain horizontalpodautoscalers.status.currentMetrics.object`. */
export interface ObjectMetricStatus {
  current: MetricValueStatus;
  describedObject: CrossVersionObjectReference;
  metric: MetricIdentifier;
}

/** Kubernetes' ObjectReference. See `kubectl explain bindings.target`. */
export interface ObjectReference {
  apiVersion?: string;
  fieldPath?: string;
  kind?: string;
  name?: string;
  namespace?: string;
  resourceVersion?: string;
  uid?: string;
}

/** Kubernetes' OpaqueDeviceConfiguration. See `kubectl explain deviceclasses.spec.config.opaque`. */
export interface OpaqueDeviceConfiguration {
  driver: string;
  parameters: JsonObject;
}

/** Kubernetes' Overhead. See `kubectl explain runtimeclasses.overhead`. */
export interface Overhead {
  podFixed?: Record<string, Quantity>;
}

/** Kubernetes' ParamKind. See `kubectl explain validatingadmissionpolicies.spec.paramKind`. */
export interface ParamKind {
  apiVersion?: string;
  kind?: string;
}

/** Kubernetes' ParamRef. See `kubectl explain validatingadmissionpolicybindings.spec.paramRef`. */
export interface ParamRef {
  name?: string;
  namespace?: string;
  parameterNotFoundAction?: string;
  selector?: LabelSelector;
}

/** Kubernetes' ParentReference. See `kubectl explain ipaddresses.spec.parentRef`. */
export interface ParentReference {
  group?: string;
  name: string;
  namespace?: string;
  resource: string;
}

/** Kubernetes' PersistentVolume. See `kubectl explain persistentvolumes`. */
export interface PersistentVolume {
  apiVersion: "v1";
  kind: "PersistentVolume";
  metadata: ObjectMeta;
  spec?: PersistentVolumeSpec;
  status?: PersistentVolumeStatus;
}
export const PersistentVolume: BuiltInKind<PersistentVolume, false> = { apiVersion: "v1", kind: "PersistentVolume", plural: "persistentvolumes", namespaced: false, shortNames: ["pv"], subresources: ["status"] };

/** Kubernetes' PersistentVolumeClaim. See `kubectl explain persistentvolumeclaims`. */
export interface PersistentVolumeClaim {
  apiVersion: "v1";
  kind: "PersistentVolumeClaim";
  metadata: ObjectMeta;
  spec?: PersistentVolumeClaimSpec;
  status?: PersistentVolumeClaimStatus;
}
export const PersistentVolumeClaim: BuiltInKind<PersistentVolumeClaim, true> = { apiVersion: "v1", kind: "PersistentVolumeClaim", plural: "persistentvolumeclaims", namespaced: true, shortNames: ["pvc"], subresources: ["status"] };

/** Kubernetes' PersistentVolumeClaimCondition. See `kubectl explain persistentvolumeclaims.status.conditions`. */
export interface PersistentVolumeClaimCondition {
  lastProbeTime?: Time;
  lastTransitionTime?: Time;
  message?: string;
  reason?: string;
  status: string;
  type: string;
}

/** Kubernetes' PersistentVolumeClaimSpec. See `kubectl explain persistentvolumeclaims.spec`. */
export interface PersistentVolumeClaimSpec {
  accessModes?: ("ReadOnlyMany" | "ReadWriteMany" | "ReadWriteOnce" | "ReadWriteOncePod")[];
  dataSource?: TypedLocalObjectReference;
  dataSourceRef?: TypedObjectReference;
  resources?: VolumeResourceRequirements;
  selector?: LabelSelector;
  storageClassName?: string;
  volumeAttributesClassName?: string;
  volumeMode?: "Block" | "Filesystem" | "";
  volumeName?: string;
}

/** Kubernetes' PersistentVolumeClaimStatus. See `kubectl explain persistentvolumeclaims.status`. */
export interface PersistentVolumeClaimStatus {
  accessModes?: ("ReadOnlyMany" | "ReadWriteMany" | "ReadWriteOnce" | "ReadWriteOncePod")[];
  allocatedResourceStatuses?: Record<string, "ControllerResizeInProgress" | "ControllerResizeInfeasible" | "NodeResizeInProgress" | "NodeResizeInfeasible" | "NodeResizePending">;
  allocatedResources?: Record<string, Quantity>;
  capacity?: Record<string, Quantity>;
  conditions?: PersistentVolumeClaimCondition[];
  currentVolumeAttributesClassName?: string;
  modifyVolumeStatus?: ModifyVolumeStatus;
  phase?: "Bound" | "Lost" | "Pending" | "";
}

/** Kubernetes' PersistentVolumeClaimTemplate. See `kubectl explain pods.spec.volumes.ephemeral.volumeClaimTemplate`. */
export interface PersistentVolumeClaimTemplate {
  metadata?: ObjectMeta;
  spec: PersistentVolumeClaimSpec;
}

/** Kubernetes' PersistentVolumeClaimVolumeSource. See `kubectl explain pods.spec.volumes.persistentVolumeClaim`. */
export interface PersistentVolumeClaimVolumeSource {
  claimName: string;
  readOnly?: boolean;
}

/** Kubernetes' PersistentVolumeSpec. See `kubectl explain persistentvolumes.spec`. */
export interface PersistentVolumeSpec {
  accessModes?: ("ReadOnlyMany" | "ReadWriteMany" | "ReadWriteOnce" | "ReadWriteOncePod")[];
  awsElasticBlockStore?: AWSElasticBlockStoreVolumeSource;
  azureDisk?: AzureDiskVolumeSource;
  azureFile?: AzureFilePersistentVolumeSource;
  capacity?: Record<string, Quantity>;
  cephfs?: CephFSPersistentVolumeSource;
  cinder?: CinderPersistentVolumeSource;
  claimRef?: ObjectReference;
  csi?: CSIPersistentVolumeSource;
  fc?: FCVolumeSource;
  flexVolume?: FlexPersistentVolumeSource;
  flocker?: FlockerVolumeSource;
  gcePersistentDisk?: GCEPersistentDiskVolumeSource;
  glusterfs?: GlusterfsPersistentVolumeSource;
  hostPath?: HostPathVolumeSource;
  iscsi?: ISCSIPersistentVolumeSource;
  local?: LocalVolumeSource;
  mountOptions?: string[];
  nfs?: NFSVolumeSource;
  nodeAffinity?: VolumeNodeAffinity;
  persistentVolumeReclaimPolicy?: "Delete" | "Recycle" | "Retain" | "";
  photonPersistentDisk?: PhotonPersistentDiskVolumeSource;
  portworxVolume?: PortworxVolumeSource;
  quobyte?: QuobyteVolumeSource;
  rbd?: RBDPersistentVolumeSource;
  scaleIO?: ScaleIOPersistentVolumeSource;
  storageClassName?: string;
  storageos?: StorageOSPersistentVolumeSource;
  volumeAttributesClassName?: string;
  volumeMode?: "Block" | "Filesystem" | "";
  vsphereVolume?: VsphereVirtualDiskVolumeSource;
}

/** Kubernetes' PersistentVolumeStatus. See `kubectl explain persistentvolumes.status`. */
export interface PersistentVolumeStatus {
  lastPhaseTransitionTime?: Time;
  message?: string;
  phase?: "Available" | "Bound" | "Failed" | "Pending" | "Released" | "";
  reason?: string;
}

/** Kubernetes' PhotonPersistentDiskVolumeSource. See `kubectl explain persistentvolumes.spec.photonPersistentDisk`. */
export interface PhotonPersistentDiskVolumeSource {
  fsType?: string;
  pdID: string;
}

/** Kubernetes' Pod. See `kubectl explain pods`. */
export interface Pod {
  apiVersion: "v1";
  kind: "Pod";
  metadata: ObjectMeta;
  spec?: PodSpec;
  status?: PodStatus;
}
export const Pod: BuiltInKind<Pod, true> = { apiVersion: "v1", kind: "Pod", plural: "pods", namespaced: true, shortNames: ["po"], subresources: ["attach", "binding", "ephemeralcontainers", "eviction", "exec", "log", "portforward", "proxy", "resize", "status"] };

/** Kubernetes' PodAffinity. See `kubectl explain pods.spec.affinity.podAffinity`. */
export interface PodAffinity {
  preferredDuringSchedulingIgnoredDuringExecution?: WeightedPodAffinityTerm[];
  requiredDuringSchedulingIgnoredDuringExecution?: PodAffinityTerm[];
}

/** Kubernetes' PodAffinityTerm. See `kubectl explain pods.spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution`. */
export interface PodAffinityTerm {
  labelSelector?: LabelSelector;
  matchLabelKeys?: string[];
  mismatchLabelKeys?: string[];
  namespaceSelector?: LabelSelector;
  namespaces?: string[];
  topologyKey: string;
}

/** Kubernetes' PodAntiAffinity. See `kubectl explain pods.spec.affinity.podAntiAffinity`. */
export interface PodAntiAffinity {
  preferredDuringSchedulingIgnoredDuringExecution?: WeightedPodAffinityTerm[];
  requiredDuringSchedulingIgnoredDuringExecution?: PodAffinityTerm[];
}

/** Kubernetes' PodCertificateProjection. See `kubectl explain pods.spec.volumes.projected.sources.podCertificate`. */
export interface PodCertificateProjection {
  certificateChainPath?: string;
  credentialBundlePath?: string;
  keyPath?: string;
  keyType: string;
  maxExpirationSeconds?: Int32;
  signerName: string;
}

/** Kubernetes' PodCondition. See `kubectl explain pods.status.conditions`. */
export interface PodCondition {
  lastProbeTime?: Time;
  lastTransitionTime?: Time;
  message?: string;
  observedGeneration?: Int64;
  reason?: string;
  status: string;
  type: string;
}

/** Kubernetes' PodDNSConfig. See `kubectl explain pods.spec.dnsConfig`. */
export interface PodDNSConfig {
  nameservers?: string[];
  options?: PodDNSConfigOption[];
  searches?: string[];
}

/** Kubernetes' PodDNSConfigOption. See `kubectl explain pods.spec.dnsConfig.options`. */
export interface PodDNSConfigOption {
  name?: string;
  value?: string;
}

/** Kubernetes' PodDisruptionBudget. See `kubectl explain poddisruptionbudgets`. */
export interface PodDisruptionBudget {
  apiVersion: "policy/v1";
  kind: "PodDisruptionBudget";
  metadata: ObjectMeta;
  spec?: PodDisruptionBudgetSpec;
  status?: PodDisruptionBudgetStatus;
}
export const PodDisruptionBudget: BuiltInKind<PodDisruptionBudget, true> = { apiVersion: "policy/v1", kind: "PodDisruptionBudget", plural: "poddisruptionbudgets", namespaced: true, shortNames: ["pdb"], subresources: ["status"] };

/** Kubernetes' PodDisruptionBudgetSpec. See `kubectl explain poddisruptionbudgets.spec`. */
export interface PodDisruptionBudgetSpec {
  maxUnavailable?: IntOrString;
  minAvailable?: IntOrString;
  selector?: LabelSelector;
  unhealthyPodEvictionPolicy?: "AlwaysAllow" | "IfHealthyBudget" | "";
}

/** Kubernetes' PodDisruptionBudgetStatus. See `kubectl explain poddisruptionbudgets.status`. */
export interface PodDisruptionBudgetStatus {
  conditions?: Condition[];
  currentHealthy: Int32;
  desiredHealthy: Int32;
  disruptedPods?: Record<string, Time>;
  disruptionsAllowed: Int32;
  expectedPods: Int32;
  observedGeneration?: Int64;
}

/** Kubernetes' PodExtendedResourceClaimStatus. See `kubectl explain pods.status.extendedResourceClaimStatus`. */
export interface PodExtendedResourceClaimStatus {
  requestMappings: ContainerExtendedResourceRequest[];
  resourceClaimName: string;
}

/** Kubernetes' PodFailurePolicy. See `kubectl explain jobs.spec.podFailurePolicy`. */
export interface PodFailurePolicy {
  rules: PodFailurePolicyRule[];
}

/** Kubernetes' PodFailurePolicyOnExitCodesRequirement. See `kubectl explain jobs.spec.podFailurePolicy.rules.onExitCodes`. */
export interface PodFailurePolicyOnExitCodesRequirement {
  containerName?: string;
  operator: "In" | "NotIn";
  values: Int32[];
}

/** Kubernetes' PodFailurePolicyOnPodConditionsPattern. See `kubectl explain jobs.spec.podFailurePolicy.rules.onPodConditions`. */
export interface PodFailurePolicyOnPodConditionsPattern {
  status: string;
  type: string;
}

/** Kubernetes' PodFailurePolicyRule. See `kubectl explain jobs.spec.podFailurePolicy.rules`. */
export interface PodFailurePolicyRule {
  action: "Count" | "FailIndex" | "FailJob" | "Ignore";
  onExitCodes?: PodFailurePolicyOnExitCodesRequirement;
  onPodConditions?: PodFailurePolicyOnPodConditionsPattern[];
}

/** Kubernetes' PodIP. See `kubectl explain pods.status.podIPs`. */
export interface PodIP {
  ip: string;
}

/** Kubernetes' PodOS. See `kubectl explain pods.spec.os`. */
export interface PodOS {
  name: string;
}

/** Kubernetes' PodReadinessGate. See `kubectl explain pods.spec.readinessGates`. */
export interface PodReadinessGate {
  conditionType: string;
}

/** Kubernetes' PodResourceClaim. See `kubectl explain pods.spec.resourceClaims`. */
export interface PodResourceClaim {
  name: string;
  resourceClaimName?: string;
  resourceClaimTemplateName?: string;
}

/** Kubernetes' PodResourceClaimStatus. See `kubectl explain pods.status.resourceClaimStatuses`. */
export interface PodResourceClaimStatus {
  name: string;
  resourceClaimName?: string;
}

/** Kubernetes' PodSchedulingGate. See `kubectl explain pods.spec.schedulingGates`. */
export interface PodSchedulingGate {
  name: string;
}

/** Kubernetes' PodSecurityContext. See `kubectl explain pods.spec.securityContext`. */
export interface PodSecurityContext {
  appArmorProfile?: AppArmorProfile;
  fsGroup?: Int64;
  fsGroupChangePolicy?: "Always" | "OnRootMismatch" | "";
  runAsGroup?: Int64;
  runAsNonRoot?: boolean;
  runAsUser?: Int64;
  seLinuxChangePolicy?: string;
  seLinuxOptions?: SELinuxOptions;
  seccompProfile?: SeccompProfile;
  supplementalGroups?: Int64[];
  supplementalGroupsPolicy?: "Merge" | "Strict" | "";
  sysctls?: Sysctl[];
  windowsOptions?: WindowsSecurityContextOptions;
}

/** Kubernetes' PodSpec. See `kubectl explain pods.spec`. */
export interface PodSpec {
  activeDeadlineSeconds?: Int64;
  affinity?: Affinity;
  automountServiceAccountToken?: boolean;
  containers: Container[];
  dnsConfig?: PodDNSConfig;
  dnsPolicy?: "ClusterFirst" | "ClusterFirstWithHostNet" | "Default" | "None" | "";
  enableServiceLinks?: boolean;
  ephemeralContainers?: EphemeralContainer[];
  hostAliases?: HostAlias[];
  hostIPC?: boolean;
  hostNetwork?: boolean;
  hostPID?: boolean;
  hostUsers?: boolean;
  hostname?: string;
  hostnameOverride?: string;
  imagePullSecrets?: LocalObjectReference[];
  initContainers?: Container[];
  nodeName?: string;
  nodeSelector?: Record<string, string>;
  os?: PodOS;
  overhead?: Record<string, Quantity>;
  preemptionPolicy?: "Never" | "PreemptLowerPriority" | "";
  priority?: Int32;
  priorityClassName?: string;
  readinessGates?: PodReadinessGate[];
  resourceClaims?: PodResourceClaim[];
  resources?: ResourceRequirements;
  restartPolicy?: "Always" | "Never" | "OnFailure" | "";
  runtimeClassName?: string;
  schedulerName?: string;
  schedulingGates?: PodSchedulingGate[];
  securityContext?: PodSecurityContext;
  serviceAccount?: string;
  serviceAccountName?: string;
  setHostnameAsFQDN?: boolean;
  shareProcessNamespace?: boolean;
  subdomain?: string;
  terminationGracePeriodSeconds?: Int64;
  tolerations?: Toleration[];
  topologySpreadConstraints?: TopologySpreadConstraint[];
  volumes?: Volume[];
}

/** Kubernetes' PodStatus. See `kubectl explain pods.status`. */
export interface PodStatus {
  conditions?: PodCondition[];
  containerStatuses?: ContainerStatus[];
  ephemeralContainerStatuses?: ContainerStatus[];
  extendedResourceClaimStatus?: PodExtendedResourceClaimStatus;
  hostIP?: string;
  hostIPs?: HostIP[];
  initContainerStatuses?: ContainerStatus[];
  message?: string;
  nominatedNodeName?: string;
  observedGeneration?: Int64;
  phase?: "Failed" | "Pending" | "Running" | "Succeeded" | "Unknown" | "";
  podIP?: string;
  podIPs?: PodIP[];
  qosClass?: "BestEffort" | "Burstable" | "Guaranteed" | "";
  reason?: string;
  resize?: string;
  resourceClaimStatuses?: PodResourceClaimStatus[];
  startTime?: Time;
}

/** Kubernetes' PodTemplate. See `kubectl explain podtemplates`. */
export interface PodTemplate {
  apiVersion: "v1";
  kind: "PodTemplate";
  metadata: ObjectMeta;
  template?: PodTemplateSpec;
}
export const PodTemplate: BuiltInKind<PodTemplate, true> = { apiVersion: "v1", kind: "PodTemplate", plural: "podtemplates", namespaced: true, shortNames: [], subresources: [] };

/** Kubernetes' PodTemplateSpec. See `kubectl explain podtemplates.template`. */
export interface PodTemplateSpec {
  metadata?: ObjectMeta;
  spec?: PodSpec;
}

/** Kubernetes' PodsMetricSource. See `kubectl explain horizontalpodautoscalers.spec.metrics.pods`. */
export interface PodsMetricSource {
  metric: MetricIdentifier;
  target: MetricTarget;
}

/** Kubernetes' PodsMetricStatus. See `kubectl explain horizontalpodautoscalers.status.currentMetrics.pods`. */
export interface PodsMetricStatus {
  current: MetricValueStatus;
  metric: MetricIdentifier;
}

/** Kubernetes' PolicyRule. See `kubectl explain clusterroles.rules`. */
export interface PolicyRule {
  apiGroups?: string[];
  nonResourceURLs?: string[];
  resourceNames?: string[];
  resources?: string[];
  verbs: string[];
}

/** Kubernetes' PolicyRulesWithSubjects. See `kubectl explain flowschemas.spec.rules`. */
export interface PolicyRulesWithSubjects {
  nonResourceRules?: NonResourcePolicyRule[];
  resourceRules?: ResourcePolicyRule[];
  subjects: FlowcontrolSubject[];
}

/** Kubernetes' PortStatus. See `kubectl explain services.status.loadBalancer.ingress.ports`. */
export interface PortStatus {
  error?: string;
  port: Int32;
  protocol: "SCTP" | "TCP" | "UDP";
}

/** Kubernetes' PortworxVolumeSource. See `kubectl explain persistentvolumes.spec.portworxVolume`. */
export interface PortworxVolumeSource {
  fsType?: string;
  readOnly?: boolean;
  volumeID: string;
}

/** Kubernetes' Preconditions. */
export interface Preconditions {
  resourceVersion?: string;
  uid?: string;
}

/** Kubernetes' PreferredSchedulingTerm. See `kubectl explain pods.spec.affinity.nodeAffinity.preferredDuringSchedulingIgnoredDuringExecution`. */
export interface PreferredSchedulingTerm {
  preference?: NodeSelectorTerm;
  weight: Int32;
}

/** Kubernetes' PriorityClass. See `kubectl explain priorityclasses`. */
export interface PriorityClass {
  apiVersion: "scheduling.k8s.io/v1";
  description?: string;
  globalDefault?: boolean;
  kind: "PriorityClass";
  metadata: ObjectMeta;
  preemptionPolicy?: "Never" | "PreemptLowerPriority" | "";
  value: Int32;
}
export const PriorityClass: BuiltInKind<PriorityClass, false> = { apiVersion: "scheduling.k8s.io/v1", kind: "PriorityClass", plural: "priorityclasses", namespaced: false, shortNames: ["pc"], subresources: [] };

/** Kubernetes' PriorityLevelConfiguration. See `kubectl explain prioritylevelconfigurations`. */
export interface PriorityLevelConfiguration {
  apiVersion: "flowcontrol.apiserver.k8s.io/v1";
  kind: "PriorityLevelConfiguration";
  metadata: ObjectMeta;
  spec?: PriorityLevelConfigurationSpec;
  status?: PriorityLevelConfigurationStatus;
}
export const PriorityLevelConfiguration: BuiltInKind<PriorityLevelConfiguration, false> = { apiVersion: "flowcontrol.apiserver.k8s.io/v1", kind: "PriorityLevelConfiguration", plural: "prioritylevelconfigurations", namespaced: false, shortNames: [], subresources: ["status"] };

/** Kubernetes' PriorityLevelConfigurationCondition. See `kubectl explain prioritylevelconfigurations.status.conditions`. */
export interface PriorityLevelConfigurationCondition {
  lastTransitionTime?: Time;
  message?: string;
  reason?: string;
  status?: string;
  type?: string;
}

/** Kubernetes' PriorityLevelConfigurationReference. See `kubectl explain flowschemas.spec.priorityLevelConfiguration`. */
export interface PriorityLevelConfigurationReference {
  name: string;
}

/** Kubernetes' PriorityLevelConfigurationSpec. See `kubectl explain prioritylevelconfigurations.spec`. */
export interface PriorityLevelConfigurationSpec {
  exempt?: ExemptPriorityLevelConfiguration;
  limited?: LimitedPriorityLevelConfiguration;
  type: string;
}

/** Kubernetes' PriorityLevelConfigurationStatus. See `kubectl explain prioritylevelconfigurations.status`. */
export interface PriorityLevelConfigurationStatus {
  conditions?: PriorityLevelConfigurationCondition[];
}

/** Kubernetes' Probe. See `kubectl explain pods.spec.containers.livenessProbe`. */
export interface Probe {
  exec?: ExecAction;
  failureThreshold?: Int32;
  grpc?: GRPCAction;
  httpGet?: HTTPGetAction;
  initialDelaySeconds?: Int32;
  periodSeconds?: Int32;
  successThreshold?: Int32;
  tcpSocket?: TCPSocketAction;
  terminationGracePeriodSeconds?: Int64;
  timeoutSeconds?: Int32;
}

/** Kubernetes' ProjectedVolumeSource. See `kubectl explain pods.spec.volumes.projected`. */
export interface ProjectedVolumeSource {
  defaultMode?: Int32;
  sources?: VolumeProjection[];
}

/** Kubernetes' QueuingConfiguration. See `kubectl explain prioritylevelconfigurations.spec.limited.limitResponse.queuing`. */
export interface QueuingConfiguration {
  handSize?: Int32;
  queueLengthLimit?: Int32;
  queues?: Int32;
}

/** Kubernetes' QuobyteVolumeSource. See `kubectl explain persistentvolumes.spec.quobyte`. */
export interface QuobyteVolumeSource {
  group?: string;
  readOnly?: boolean;
  registry: string;
  tenant?: string;
  user?: string;
  volume: string;
}

/** Kubernetes' RBDPersistentVolumeSource. See `kubectl explain persistentvolumes.spec.rbd`. */
export interface RBDPersistentVolumeSource {
  fsType?: string;
  image: string;
  keyring?: string;
  monitors: string[];
  pool?: string;
  readOnly?: boolean;
  secretRef?: SecretReference;
  user?: string;
}

/** Kubernetes' RBDVolumeSource. See `kubectl explain pods.spec.volumes.rbd`. */
export interface RBDVolumeSource {
  fsType?: string;
  image: string;
  keyring?: string;
  monitors: string[];
  pool?: string;
  readOnly?: boolean;
  secretRef?: LocalObjectReference;
  user?: string;
}

/** Kubernetes' ReplicaSet. See `kubectl explain replicasets`. */
export interface ReplicaSet {
  apiVersion: "apps/v1";
  kind: "ReplicaSet";
  metadata: ObjectMeta;
  spec?: ReplicaSetSpec;
  status?: ReplicaSetStatus;
}
export const ReplicaSet: BuiltInKind<ReplicaSet, true> = { apiVersion: "apps/v1", kind: "ReplicaSet", plural: "replicasets", namespaced: true, shortNames: ["rs"], subresources: ["scale", "status"] };

/** Kubernetes' ReplicaSetCondition. See `kubectl explain replicasets.status.conditions`. */
export interface ReplicaSetCondition {
  lastTransitionTime?: Time;
  message?: string;
  reason?: string;
  status: string;
  type: string;
}

/** Kubernetes' ReplicaSetSpec. See `kubectl explain replicasets.spec`. */
export interface ReplicaSetSpec {
  minReadySeconds?: Int32;
  replicas?: Int32;
  selector: LabelSelector;
  template?: PodTemplateSpec;
}

/** Kubernetes' ReplicaSetStatus. See `kubectl explain replicasets.status`. */
export interface ReplicaSetStatus {
  availableReplicas?: Int32;
  conditions?: ReplicaSetCondition[];
  fullyLabeledReplicas?: Int32;
  observedGeneration?: Int64;
  readyReplicas?: Int32;
  replicas: Int32;
  terminatingReplicas?: Int32;
}

/** Kubernetes' ReplicationController. See `kubectl explain replicationcontrollers`. */
export interface ReplicationController {
  apiVersion: "v1";
  kind: "ReplicationController";
  metadata: ObjectMeta;
  spec?: ReplicationControllerSpec;
  status?: ReplicationControllerStatus;
}
export const ReplicationController: BuiltInKind<ReplicationController, true> = { apiVersion: "v1", kind: "ReplicationController", plural: "replicationcontrollers", namespaced: true, shortNames: ["rc"], subresources: ["scale", "status"] };

/** Kubernetes' ReplicationControllerCondition. See `kubectl explain replicationcontrollers.status.conditions`. */
export interface ReplicationControllerCondition {
  lastTransitionTime?: Time;
  message?: string;
  reason?: string;
  status: string;
  type: string;
}

/** Kubernetes' ReplicationControllerSpec. See `kubectl explain replicationcontrollers.spec`. */
export interface ReplicationControllerSpec {
  minReadySeconds?: Int32;
  replicas?: Int32;
  selector?: Record<string, string>;
  template?: PodTemplateSpec;
}

/** Kubernetes' ReplicationControllerStatus. See `kubectl explain replicationcontrollers.status`. */
export interface ReplicationControllerStatus {
  availableReplicas?: Int32;
  conditions?: ReplicationControllerCondition[];
  fullyLabeledReplicas?: Int32;
  observedGeneration?: Int64;
  readyReplicas?: Int32;
  replicas: Int32;
}

/** Kubernetes' ResourceAttributes. See `kubectl explain localsubjectaccessreviews.spec.resourceAttributes`. */
export interface ResourceAttributes {
  fieldSelector?: FieldSelectorAttributes;
  group?: string;
  labelSelector?: LabelSelectorAttributes;
  name?: string;
  namespace?: string;
  resource?: string;
  subresource?: string;
  verb?: string;
  version?: string;
}

/** Kubernetes' ResourceClaim. See `kubectl explain resourceclaims`. */
export interface ResourceClaim {
  apiVersion: "resource.k8s.io/v1";
  kind: "ResourceClaim";
  metadata: ObjectMeta;
  spec: ResourceClaimSpec;
  status?: ResourceClaimStatus;
}
export const ResourceClaim: BuiltInKind<ResourceClaim, true> = { apiVersion: "resource.k8s.io/v1", kind: "ResourceClaim", plural: "resourceclaims", namespaced: true, shortNames: [], subresources: ["status"] };

/** Kubernetes' ResourceClaimConsumerReference. See `kubectl explain resourceclaims.status.reservedFor`. */
export interface ResourceClaimConsumerReference {
  apiGroup?: string;
  name: string;
  resource: string;
  uid: string;
}

/** Kubernetes' ResourceClaimSpec. See `kubectl explain resourceclaims.spec`. */
export interface ResourceClaimSpec {
  devices?: DeviceClaim;
}

/** Kubernetes' ResourceClaimStatus. See `kubectl explain resourceclaims.status`. */
export interface ResourceClaimStatus {
  allocation?: AllocationResult;
  devices?: AllocatedDeviceStatus[];
  reservedFor?: ResourceClaimConsumerReference[];
}

/** Kubernetes' ResourceClaimTemplate. See `kubectl explain resourceclaimtemplates`. */
export interface ResourceClaimTemplate {
  apiVersion: "resource.k8s.io/v1";
  kind: "ResourceClaimTemplate";
  metadata: ObjectMeta;
  spec: ResourceClaimTemplateSpec;
}
export const ResourceClaimTemplate: BuiltInKind<ResourceClaimTemplate, true> = { apiVersion: "resource.k8s.io/v1", kind: "ResourceClaimTemplate", plural: "resourceclaimtemplates", namespaced: true, shortNames: [], subresources: [] };

/** Kubernetes' ResourceClaimTemplateSpec. See `kubectl explain resourceclaimtemplates.spec`. */
export interface ResourceClaimTemplateSpec {
  metadata?: ObjectMeta;
  spec: ResourceClaimSpec;
}

/** Kubernetes' ResourceFieldSelector. See `kubectl explain pods.spec.containers.env.valueFrom.resourceFieldRef`. */
export interface ResourceFieldSelector {
  containerName?: string;
  divisor?: Quantity;
  resource: string;
}

/** Kubernetes' ResourceHealth. See `kubectl explain pods.status.containerStatuses.allocatedResourcesStatus.resources`. */
export interface ResourceHealth {
  health?: string;
  resourceID: string;
}

/** Kubernetes' ResourceMetricSource. See `kubectl explain horizontalpodautoscalers.spec.metrics.resource`. */
export interface ResourceMetricSource {
  name: string;
  target: MetricTarget;
}

/** Kubernetes' ResourceMetricStatus. See `kubectl explain horizontalpodautoscalers.status.currentMetrics.resource`. */
export interface ResourceMetricStatus {
  current: MetricValueStatus;
  name: string;
}

/** Kubernetes' ResourcePolicyRule. See `kubectl explain flowschemas.spec.rules.resourceRules`. */
export interface ResourcePolicyRule {
  apiGroups: string[];
  clusterScope?: boolean;
  namespaces?: string[];
  resources: string[];
  verbs: string[];
}

/** Kubernetes' ResourcePool. See `kubectl explain resourceslices.spec.pool`. */
export interface ResourcePool {
  generation: Int64;
  name: string;
  resourceSliceCount: Int64;
}

/** Kubernetes' ResourceQuota. See `kubectl explain resourcequotas`. */
export interface ResourceQuota {
  apiVersion: "v1";
  kind: "ResourceQuota";
  metadata: ObjectMeta;
  spec?: ResourceQuotaSpec;
  status?: ResourceQuotaStatus;
}
export const ResourceQuota: BuiltInKind<ResourceQuota, true> = { apiVersion: "v1", kind: "ResourceQuota", plural: "resourcequotas", namespaced: true, shortNames: ["quota"], subresources: ["status"] };

/** Kubernetes' ResourceQuotaSpec. See `kubectl explain resourcequotas.spec`. */
export interface ResourceQuotaSpec {
  hard?: Record<string, Quantity>;
  scopeSelector?: ScopeSelector;
  scopes?: ("BestEffort" | "CrossNamespacePodAffinity" | "NotBestEffort" | "NotTerminating" | "PriorityClass" | "Terminating" | "VolumeAttributesClass")[];
}

/** Kubernetes' ResourceQuotaStatus. See `kubectl explain resourcequotas.status`. */
export interface ResourceQuotaStatus {
  hard?: Record<string, Quantity>;
  used?: Record<string, Quantity>;
}

/** Kubernetes' ResourceRequirements. See `kubectl explain pods.spec.resources`. */
export interface ResourceRequirements {
  claims?: CoreResourceClaim[];
  limits?: Record<string, Quantity>;
  requests?: Record<string, Quantity>;
}

/** Kubernetes' ResourceRule. See `kubectl explain selfsubjectrulesreviews.status.resourceRules`. */
export interface ResourceRule {
  apiGroups?: string[];
  resourceNames?: string[];
  resources?: string[];
  verbs: string[];
}

/** Kubernetes' ResourceSlice. See `kubectl explain resourceslices`. */
export interface ResourceSlice {
  apiVersion: "resource.k8s.io/v1";
  kind: "ResourceSlice";
  metadata: ObjectMeta;
  spec: ResourceSliceSpec;
}
export const ResourceSlice: BuiltInKind<ResourceSlice, false> = { apiVersion: "resource.k8s.io/v1", kind: "ResourceSlice", plural: "resourceslices", namespaced: false, shortNames: [], subresources: [] };

/** Kubernetes' ResourceSliceSpec. See `kubectl explain resourceslices.spec`. */
export interface ResourceSliceSpec {
  allNodes?: boolean;
  devices?: Device[];
  driver: string;
  nodeName?: string;
  nodeSelector?: NodeSelector;
  perDeviceNodeSelection?: boolean;
  pool: ResourcePool;
  sharedCounters?: CounterSet[];
}

/** Kubernetes' ResourceStatus. See `kubectl explain pods.status.containerStatuses.allocatedResourcesStatus`. */
export interface ResourceStatus {
  name: string;
  resources?: ResourceHealth[];
}

/** Kubernetes' Role. See `kubectl explain roles`. */
export interface Role {
  apiVersion: "rbac.authorization.k8s.io/v1";
  kind: "Role";
  metadata: ObjectMeta;
  rules?: PolicyRule[];
}
export const Role: BuiltInKind<Role, true> = { apiVersion: "rbac.authorization.k8s.io/v1", kind: "Role", plural: "roles", namespaced: true, shortNames: [], subresources: [] };

/** Kubernetes' RoleBinding. See `kubectl explain rolebindings`. */
export interface RoleBinding {
  apiVersion: "rbac.authorization.k8s.io/v1";
  kind: "RoleBinding";
  metadata: ObjectMeta;
  roleRef: RoleRef;
  subjects?: Subject[];
}
export const RoleBinding: BuiltInKind<RoleBinding, true> = { apiVersion: "rbac.authorization.k8s.io/v1", kind: "RoleBinding", plural: "rolebindings", namespaced: true, shortNames: [], subresources: [] };

/** Kubernetes' RoleRef. See `kubectl explain clusterrolebindings.roleRef`. */
export interface RoleRef {
  apiGroup: string;
  kind: string;
  name: string;
}

/** Kubernetes' RollingUpdateDaemonSet. See `kubectl explain daemonsets.spec.updateStrategy.rollingUpdate`. */
export interface RollingUpdateDaemonSet {
  maxSurge?: IntOrString;
  maxUnavailable?: IntOrString;
}

/** Kubernetes' RollingUpdateDeployment. See `kubectl explain deployments.spec.strategy.rollingUpdate`. */
export interface RollingUpdateDeployment {
  maxSurge?: IntOrString;
  maxUnavailable?: IntOrString;
}

/** Kubernetes' RollingUpdateStatefulSetStrategy. See `kubectl explain statefulsets.spec.updateStrategy.rollingUpdate`. */
export interface RollingUpdateStatefulSetStrategy {
  maxUnavailable?: IntOrString;
  partition?: Int32;
}

/** Kubernetes' RuleWithOperations. See `kubectl explain mutatingwebhookconfigurations.webhooks.rules`. */
export interface RuleWithOperations {
  apiGroups?: string[];
  apiVersions?: string[];
  operations?: ("*" | "CONNECT" | "CREATE" | "DELETE" | "UPDATE")[];
  resources?: string[];
  scope?: string;
}

/** Kubernetes' RuntimeClass. See `kubectl explain runtimeclasses`. */
export interface RuntimeClass {
  apiVersion: "node.k8s.io/v1";
  handler: string;
  kind: "RuntimeClass";
  metadata: ObjectMeta;
  overhead?: Overhead;
  scheduling?: Scheduling;
}
export const RuntimeClass: BuiltInKind<RuntimeClass, false> = { apiVersion: "node.k8s.io/v1", kind: "RuntimeClass", plural: "runtimeclasses", namespaced: false, shortNames: [], subresources: [] };

/** Kubernetes' SELinuxOptions. See `kubectl explain pods.spec.securityContext.seLinuxOptions`. */
export interface SELinuxOptions {
  level?: string;
  role?: string;
  type?: string;
  user?: string;
}

/** Kubernetes' Scale. */
export interface Scale {
  apiVersion: "autoscaling/v1";
  kind: "Scale";
  metadata: ObjectMeta;
  spec?: ScaleSpec;
  status?: ScaleStatus;
}

/** Kubernetes' ScaleIOPersistentVolumeSource. See `kubectl explain persistentvolumes.spec.scaleIO`. */
export interface ScaleIOPersistentVolumeSource {
  fsType?: string;
  gateway: string;
  protectionDomain?: string;
  readOnly?: boolean;
  secretRef: SecretReference;
  sslEnabled?: boolean;
  storageMode?: string;
  storagePool?: string;
  system: string;
  volumeName?: string;
}

/** Kubernetes' ScaleIOVolumeSource. See `kubectl explain pods.spec.volumes.scaleIO`. */
export interface ScaleIOVolumeSource {
  fsType?: string;
  gateway: string;
  protectionDomain?: string;
  readOnly?: boolean;
  secretRef?: LocalObjectReference;
  sslEnabled?: boolean;
  storageMode?: string;
  storagePool?: string;
  system: string;
  volumeName?: string;
}

/** Kubernetes' ScaleSpec. */
export interface ScaleSpec {
  replicas?: Int32;
}

/** Kubernetes' ScaleStatus. */
export interface ScaleStatus {
  replicas: Int32;
  selector?: string;
}

/** Kubernetes' Scheduling. See `kubectl explain runtimeclasses.scheduling`. */
export interface Scheduling {
  nodeSelector?: Record<string, string>;
  tolerations?: Toleration[];
}

/** Kubernetes' ScopeSelector. See `kubectl explain resourcequotas.spec.scopeSelector`. */
export interface ScopeSelector {
  matchExpressions?: ScopedResourceSelectorRequirement[];
}

/** Kubernetes' ScopedResourceSelectorRequirement. See `kubectl explain resourcequotas.spec.scopeSelector.matchExpressions`. */
export interface ScopedResourceSelectorRequirement {
  operator: "DoesNotExist" | "Exists" | "In" | "NotIn";
  scopeName: "BestEffort" | "CrossNamespacePodAffinity" | "NotBestEffort" | "NotTerminating" | "PriorityClass" | "Terminating" | "VolumeAttributesClass";
  values?: string[];
}

/** Kubernetes' SeccompProfile. See `kubectl explain pods.spec.securityContext.seccompProfile`. */
export interface SeccompProfile {
  localhostProfile?: string;
  type: "Localhost" | "RuntimeDefault" | "Unconfined";
}

/** Kubernetes' Secret. See `kubectl explain secrets`. */
export interface Secret {
  apiVersion: "v1";
  data?: Record<string, string>;
  immutable?: boolean;
  kind: "Secret";
  metadata: ObjectMeta;
  stringData?: Record<string, string>;
  type?: string;
}
export const Secret: BuiltInKind<Secret, true> = { apiVersion: "v1", kind: "Secret", plural: "secrets", namespaced: true, shortNames: [], subresources: [] };

/** Kubernetes' SecretEnvSource. See `kubectl explain pods.spec.containers.envFrom.secretRef`. */
export interface SecretEnvSource {
  name?: string;
  optional?: boolean;
}

/** Kubernetes' SecretKeySelector. See `kubectl explain pods.spec.containers.env.valueFrom.secretKeyRef`. */
export interface SecretKeySelector {
  key: string;
  name?: string;
  optional?: boolean;
}

/** Kubernetes' SecretProjection. See `kubectl explain pods.spec.volumes.projected.sources.secret`. */
export interface SecretProjection {
  items?: KeyToPath[];
  name?: string;
  optional?: boolean;
}

/** Kubernetes' SecretReference. See `kubectl explain persistentvolumes.spec.cephfs.secretRef`. */
export interface SecretReference {
  name?: string;
  namespace?: string;
}

/** Kubernetes' SecretVolumeSource. See `kubectl explain pods.spec.volumes.secret`. */
export interface SecretVolumeSource {
  defaultMode?: Int32;
  items?: KeyToPath[];
  optional?: boolean;
  secretName?: string;
}

/** Kubernetes' SecurityContext. See `kubectl explain pods.spec.containers.securityContext`. */
export interface SecurityContext {
  allowPrivilegeEscalation?: boolean;
  appArmorProfile?: AppArmorProfile;
  capabilities?: Capabilities;
  privileged?: boolean;
  procMount?: "Default" | "Unmasked" | "";
  readOnlyRootFilesystem?: boolean;
  runAsGroup?: Int64;
  runAsNonRoot?: boolean;
  runAsUser?: Int64;
  seLinuxOptions?: SELinuxOptions;
  seccompProfile?: SeccompProfile;
  windowsOptions?: WindowsSecurityContextOptions;
}

/** Kubernetes' SelectableField. See `kubectl explain customresourcedefinitions.spec.versions.selectableFields`. */
export interface SelectableField {
  jsonPath: string;
}

/** Kubernetes' SelfSubjectAccessReview. See `kubectl explain selfsubjectaccessreviews`. */
export interface SelfSubjectAccessReview {
  apiVersion: "authorization.k8s.io/v1";
  kind: "SelfSubjectAccessReview";
  metadata: ObjectMeta;
  spec: SelfSubjectAccessReviewSpec;
  status?: SubjectAccessReviewStatus;
}
export const SelfSubjectAccessReview: BuiltInKind<SelfSubjectAccessReview, false> = { apiVersion: "authorization.k8s.io/v1", kind: "SelfSubjectAccessReview", plural: "selfsubjectaccessreviews", namespaced: false, shortNames: [], subresources: [] };

/** Kubernetes' SelfSubjectAccessReviewSpec. See `kubectl explain selfsubjectaccessreviews.spec`. */
export interface SelfSubjectAccessReviewSpec {
  nonResourceAttributes?: NonResourceAttributes;
  resourceAttributes?: ResourceAttributes;
}

/** Kubernetes' SelfSubjectReview. See `kubectl explain selfsubjectreviews`. */
export interface SelfSubjectReview {
  apiVersion: "authentication.k8s.io/v1";
  kind: "SelfSubjectReview";
  metadata: ObjectMeta;
  status?: SelfSubjectReviewStatus;
}
export const SelfSubjectReview: BuiltInKind<SelfSubjectReview, false> = { apiVersion: "authentication.k8s.io/v1", kind: "SelfSubjectReview", plural: "selfsubjectreviews", namespaced: false, shortNames: [], subresources: [] };

/** Kubernetes' SelfSubjectReviewStatus. See `kubectl explain selfsubjectreviews.status`. */
export interface SelfSubjectReviewStatus {
  userInfo?: UserInfo;
}

/** Kubernetes' SelfSubjectRulesReview. See `kubectl explain selfsubjectrulesreviews`. */
export interface SelfSubjectRulesReview {
  apiVersion: "authorization.k8s.io/v1";
  kind: "SelfSubjectRulesReview";
  metadata: ObjectMeta;
  spec: SelfSubjectRulesReviewSpec;
  status?: SubjectRulesReviewStatus;
}
export const SelfSubjectRulesReview: BuiltInKind<SelfSubjectRulesReview, false> = { apiVersion: "authorization.k8s.io/v1", kind: "SelfSubjectRulesReview", plural: "selfsubjectrulesreviews", namespaced: false, shortNames: [], subresources: [] };

/** Kubernetes' SelfSubjectRulesReviewSpec. See `kubectl explain selfsubjectrulesreviews.spec`. */
export interface SelfSubjectRulesReviewSpec {
  namespace?: string;
}

/** Kubernetes' Service. See `kubectl explain services`. */
export interface Service {
  apiVersion: "v1";
  kind: "Service";
  metadata: ObjectMeta;
  spec?: ServiceSpec;
  status?: ServiceStatus;
}
export const Service: BuiltInKind<Service, true> = { apiVersion: "v1", kind: "Service", plural: "services", namespaced: true, shortNames: ["svc"], subresources: ["proxy", "status"] };

/** Kubernetes' ServiceAccount. See `kubectl explain serviceaccounts`. */
export interface ServiceAccount {
  apiVersion: "v1";
  automountServiceAccountToken?: boolean;
  imagePullSecrets?: LocalObjectReference[];
  kind: "ServiceAccount";
  metadata: ObjectMeta;
  secrets?: ObjectReference[];
}
export const ServiceAccount: BuiltInKind<ServiceAccount, true> = { apiVersion: "v1", kind: "ServiceAccount", plural: "serviceaccounts", namespaced: true, shortNames: ["sa"], subresources: ["token"] };

/** Kubernetes' ServiceAccountSubject. See `kubectl explain flowschemas.spec.rules.subjects.serviceAccount`. */
export interface ServiceAccountSubject {
  name: string;
  namespace: string;
}

/** Kubernetes' ServiceAccountTokenProjection. See `kubectl explain pods.spec.volumes.projected.sources.serviceAccountToken`. */
export interface ServiceAccountTokenProjection {
  audience?: string;
  expirationSeconds?: Int64;
  path: string;
}

/** Kubernetes' ServiceBackendPort. See `kubectl explain ingresses.spec.defaultBackend.service.port`. */
export interface ServiceBackendPort {
  name?: string;
  number?: Int32;
}

/** Kubernetes' ServiceCIDR. See `kubectl explain servicecidrs`. */
export interface ServiceCIDR {
  apiVersion: "networking.k8s.io/v1";
  kind: "ServiceCIDR";
  metadata: ObjectMeta;
  spec?: ServiceCIDRSpec;
  status?: ServiceCIDRStatus;
}
export const ServiceCIDR: BuiltInKind<ServiceCIDR, false> = { apiVersion: "networking.k8s.io/v1", kind: "ServiceCIDR", plural: "servicecidrs", namespaced: false, shortNames: [], subresources: ["status"] };

/** Kubernetes' ServiceCIDRSpec. See `kubectl explain servicecidrs.spec`. */
export interface ServiceCIDRSpec {
  cidrs?: string[];
}

/** Kubernetes' ServiceCIDRStatus. See `kubectl explain servicecidrs.status`. */
export interface ServiceCIDRStatus {
  conditions?: Condition[];
}

/** Kubernetes' ServicePort. See `kubectl explain services.spec.ports`. */
export interface ServicePort {
  appProtocol?: string;
  name?: string;
  nodePort?: Int32;
  port: Int32;
  protocol?: "SCTP" | "TCP" | "UDP" | "";
  targetPort?: IntOrString;
}

/** Kubernetes' ServiceReference. See `kubectl explain mutatingwebhookconfigurations.webhooks.clientConfig.service`. */
export interface ServiceReference {
  name: string;
  namespace: string;
  path?: string;
  port?: Int32;
}

/** Kubernetes' ServiceSpec. See `kubectl explain services.spec`. */
export interface ServiceSpec {
  allocateLoadBalancerNodePorts?: boolean;
  clusterIP?: string;
  clusterIPs?: string[];
  externalIPs?: string[];
  externalName?: string;
  externalTrafficPolicy?: "Cluster" | "Local" | "";
  healthCheckNodePort?: Int32;
  internalTrafficPolicy?: "Cluster" | "Local" | "";
  ipFamilies?: ("" | "IPv4" | "IPv6")[];
  ipFamilyPolicy?: "PreferDualStack" | "RequireDualStack" | "SingleStack" | "";
  loadBalancerClass?: string;
  loadBalancerIP?: string;
  loadBalancerSourceRanges?: string[];
  ports?: ServicePort[];
  publishNotReadyAddresses?: boolean;
  selector?: Record<string, string>;
  sessionAffinity?: "ClientIP" | "None" | "";
  sessionAffinityConfig?: SessionAffinityConfig;
  trafficDistribution?: string;
  type?: "ClusterIP" | "ExternalName" | "LoadBalancer" | "NodePort" | "";
}

/** Kubernetes' ServiceStatus. See `kubectl explain services.status`. */
export interface ServiceStatus {
  conditions?: Condition[];
  loadBalancer?: LoadBalancerStatus;
}

/** Kubernetes' SessionAffinityConfig. See `kubectl explain services.spec.sessionAffinityConfig`. */
export interface SessionAffinityConfig {
  clientIP?: ClientIPConfig;
}

/** Kubernetes' SleepAction. See `kubectl explain pods.spec.containers.lifecycle.postStart.sleep`. */
export interface SleepAction {
  seconds?: Int64;
}

/** Kubernetes' StatefulSet. See `kubectl explain statefulsets`. */
export interface StatefulSet {
  apiVersion: "apps/v1";
  kind: "StatefulSet";
  metadata: ObjectMeta;
  spec?: StatefulSetSpec;
  status?: StatefulSetStatus;
}
export const StatefulSet: BuiltInKind<StatefulSet, true> = { apiVersion: "apps/v1", kind: "StatefulSet", plural: "statefulsets", namespaced: true, shortNames: ["sts"], subresources: ["scale", "status"] };

/** Kubernetes' StatefulSetCondition. See `kubectl explain statefulsets.status.conditions`. */
export interface StatefulSetCondition {
  lastTransitionTime?: Time;
  message?: string;
  reason?: string;
  status: string;
  type: string;
}

/** Kubernetes' StatefulSetOrdinals. See `kubectl explain statefulsets.spec.ordinals`. */
export interface StatefulSetOrdinals {
  start?: Int32;
}

/** Kubernetes' StatefulSetPersistentVolumeClaimRetentionPolicy. See `kubectl explain statefulsets.spec.persistentVolumeClaimRetentionPolicy`. */
export interface StatefulSetPersistentVolumeClaimRetentionPolicy {
  whenDeleted?: string;
  whenScaled?: string;
}

/** Kubernetes' StatefulSetSpec. See `kubectl explain statefulsets.spec`. */
export interface StatefulSetSpec {
  minReadySeconds?: Int32;
  ordinals?: StatefulSetOrdinals;
  persistentVolumeClaimRetentionPolicy?: StatefulSetPersistentVolumeClaimRetentionPolicy;
  podManagementPolicy?: "OrderedReady" | "Parallel" | "";
  replicas?: Int32;
  revisionHistoryLimit?: Int32;
  selector: LabelSelector;
  serviceName?: string;
  template: PodTemplateSpec;
  updateStrategy?: StatefulSetUpdateStrategy;
  volumeClaimTemplates?: EmbeddedPersistentVolumeClaim[];
}

/** Kubernetes' StatefulSetStatus. See `kubectl explain statefulsets.status`. */
export interface StatefulSetStatus {
  availableReplicas?: Int32;
  collisionCount?: Int32;
  conditions?: StatefulSetCondition[];
  currentReplicas?: Int32;
  currentRevision?: string;
  observedGeneration?: Int64;
  readyReplicas?: Int32;
  replicas: Int32;
  updateRevision?: string;
  updatedReplicas?: Int32;
}

/** Kubernetes' StatefulSetUpdateStrategy. See `kubectl explain statefulsets.spec.updateStrategy`. */
export interface StatefulSetUpdateStrategy {
  rollingUpdate?: RollingUpdateStatefulSetStrategy;
  type?: "OnDelete" | "RollingUpdate" | "";
}

/** Kubernetes' StorageClass. See `kubectl explain storageclasses`. */
export interface StorageClass {
  allowVolumeExpansion?: boolean;
  allowedTopologies?: TopologySelectorTerm[];
  apiVersion: "storage.k8s.io/v1";
  kind: "StorageClass";
  metadata: ObjectMeta;
  mountOptions?: string[];
  parameters?: Record<string, string>;
  provisioner: string;
  reclaimPolicy?: "Delete" | "Recycle" | "Retain" | "";
  volumeBindingMode?: "Immediate" | "WaitForFirstConsumer" | "";
}
export const StorageClass: BuiltInKind<StorageClass, false> = { apiVersion: "storage.k8s.io/v1", kind: "StorageClass", plural: "storageclasses", namespaced: false, shortNames: ["sc"], subresources: [] };

/** Kubernetes' StorageOSPersistentVolumeSource. See `kubectl explain persistentvolumes.spec.storageos`. */
export interface StorageOSPersistentVolumeSource {
  fsType?: string;
  readOnly?: boolean;
  secretRef?: ObjectReference;
  volumeName?: string;
  volumeNamespace?: string;
}

/** Kubernetes' StorageOSVolumeSource. See `kubectl explain pods.spec.volumes.storageos`. */
export interface StorageOSVolumeSource {
  fsType?: string;
  readOnly?: boolean;
  secretRef?: LocalObjectReference;
  volumeName?: string;
  volumeNamespace?: string;
}

/** Kubernetes' TokenRequest. See `kubectl explain csidrivers.spec.tokenRequests`. */
export interface StorageTokenRequest {
  audience: string;
  expirationSeconds?: Int64;
}

/** Kubernetes' Subject. See `kubectl explain clusterrolebindings.subjects`. */
export interface Subject {
  apiGroup?: string;
  kind: string;
  name: string;
  namespace?: string;
}

/** Kubernetes' SubjectAccessReview. See `kubectl explain subjectaccessreviews`. */
export interface SubjectAccessReview {
  apiVersion: "authorization.k8s.io/v1";
  kind: "SubjectAccessReview";
  metadata: ObjectMeta;
  spec: SubjectAccessReviewSpec;
  status?: SubjectAccessReviewStatus;
}
export const SubjectAccessReview: BuiltInKind<SubjectAccessReview, false> = { apiVersion: "authorization.k8s.io/v1", kind: "SubjectAccessReview", plural: "subjectaccessreviews", namespaced: false, shortNames: [], subresources: [] };

/** Kubernetes' SubjectAccessReviewSpec. See `kubectl explain localsubjectaccessreviews.spec`. */
export interface SubjectAccessReviewSpec {
  extra?: Record<string, string[]>;
  groups?: string[];
  nonResourceAttributes?: NonResourceAttributes;
  resourceAttributes?: ResourceAttributes;
  uid?: string;
  user?: string;
}

/** Kubernetes' SubjectAccessReviewStatus. See `kubectl explain localsubjectaccessreviews.status`. */
export interface SubjectAccessReviewStatus {
  allowed: boolean;
  denied?: boolean;
  evaluationError?: string;
  reason?: string;
}

/** Kubernetes' SubjectRulesReviewStatus. See `kubectl explain selfsubjectrulesreviews.status`. */
export interface SubjectRulesReviewStatus {
  evaluationError?: string;
  incomplete: boolean;
  nonResourceRules: NonResourceRule[];
  resourceRules: ResourceRule[];
}

/** Kubernetes' SuccessPolicy. See `kubectl explain jobs.spec.successPolicy`. */
export interface SuccessPolicy {
  rules: SuccessPolicyRule[];
}

/** Kubernetes' SuccessPolicyRule. See `kubectl explain jobs.spec.successPolicy.rules`. */
export interface SuccessPolicyRule {
  succeededCount?: Int32;
  succeededIndexes?: string;
}

/** Kubernetes' Sysctl. See `kubectl explain pods.spec.securityContext.sysctls`. */
export interface Sysctl {
  name: string;
  value?: string;
}

/** Kubernetes' TCPSocketAction. See `kubectl explain pods.spec.containers.livenessProbe.tcpSocket`. */
export interface TCPSocketAction {
  host?: string;
  port: IntOrString;
}

/** Kubernetes' Taint. See `kubectl explain nodes.spec.taints`. */
export interface Taint {
  effect: "NoExecute" | "NoSchedule" | "PreferNoSchedule";
  key: string;
  timeAdded?: Time;
  value?: string;
}

/** Kubernetes' TokenRequest. */
export interface TokenRequest {
  apiVersion: "authentication.k8s.io/v1";
  kind: "TokenRequest";
  metadata: ObjectMeta;
  spec: TokenRequestSpec;
  status?: TokenRequestStatus;
}

/** Kubernetes' TokenRequestSpec. */
export interface TokenRequestSpec {
  audiences: string[];
  boundObjectRef?: BoundObjectReference;
  expirationSeconds?: Int64;
}

/** Kubernetes' TokenRequestStatus. */
export interface TokenRequestStatus {
  expirationTimestamp: Time;
  token: string;
}

/** Kubernetes' TokenReview. See `kubectl explain tokenreviews`. */
export interface TokenReview {
  apiVersion: "authentication.k8s.io/v1";
  kind: "TokenReview";
  metadata: ObjectMeta;
  spec: TokenReviewSpec;
  status?: TokenReviewStatus;
}
export const TokenReview: BuiltInKind<TokenReview, false> = { apiVersion: "authentication.k8s.io/v1", kind: "TokenReview", plural: "tokenreviews", namespaced: false, shortNames: [], subresources: [] };

/** Kubernetes' TokenReviewSpec. See `kubectl explain tokenreviews.spec`. */
export interface TokenReviewSpec {
  audiences?: string[];
  token?: string;
}

/** Kubernetes' TokenReviewStatus. See `kubectl explain tokenreviews.status`. */
export interface TokenReviewStatus {
  audiences?: string[];
  authenticated?: boolean;
  error?: string;
  user?: UserInfo;
}

/** Kubernetes' Toleration. See `kubectl explain pods.spec.tolerations`. */
export interface Toleration {
  effect?: "NoExecute" | "NoSchedule" | "PreferNoSchedule" | "";
  key?: string;
  operator?: "Equal" | "Exists" | "";
  tolerationSeconds?: Int64;
  value?: string;
}

/** Kubernetes' TopologySelectorLabelRequirement. See `kubectl explain storageclasses.allowedTopologies.matchLabelExpressions`. */
export interface TopologySelectorLabelRequirement {
  key: string;
  values: string[];
}

/** Kubernetes' TopologySelectorTerm. See `kubectl explain storageclasses.allowedTopologies`. */
export interface TopologySelectorTerm {
  matchLabelExpressions?: TopologySelectorLabelRequirement[];
}

/** Kubernetes' TopologySpreadConstraint. See `kubectl explain pods.spec.topologySpreadConstraints`. */
export interface TopologySpreadConstraint {
  labelSelector?: LabelSelector;
  matchLabelKeys?: string[];
  maxSkew: Int32;
  minDomains?: Int32;
  nodeAffinityPolicy?: "Honor" | "Ignore" | "";
  nodeTaintsPolicy?: "Honor" | "Ignore" | "";
  topologyKey: string;
  whenUnsatisfiable: "DoNotSchedule" | "ScheduleAnyway";
}

/** Kubernetes' TypeChecking. See `kubectl explain validatingadmissionpolicies.status.typeChecking`. */
export interface TypeChecking {
  expressionWarnings?: ExpressionWarning[];
}

/** Kubernetes' TypedLocalObjectReference. See `kubectl explain persistentvolumeclaims.spec.dataSource`. */
export interface TypedLocalObjectReference {
  apiGroup?: string;
  kind: string;
  name: string;
}

/** Kubernetes' TypedObjectReference. See `kubectl explain persistentvolumeclaims.spec.dataSourceRef`. */
export interface TypedObjectReference {
  apiGroup?: string;
  kind: string;
  name: string;
  namespace?: string;
}

/** Kubernetes' UncountedTerminatedPods. See `kubectl explain jobs.status.uncountedTerminatedPods`. */
export interface UncountedTerminatedPods {
  failed?: string[];
  succeeded?: string[];
}

/** Kubernetes' UserInfo. See `kubectl explain selfsubjectreviews.status.userInfo`. */
export interface UserInfo {
  extra?: Record<string, string[]>;
  groups?: string[];
  uid?: string;
  username?: string;
}

/** Kubernetes' UserSubject. See `kubectl explain flowschemas.spec.rules.subjects.user`. */
export interface UserSubject {
  name: string;
}

/** Kubernetes' ValidatingAdmissionPolicy. See `kubectl explain validatingadmissionpolicies`. */
export interface ValidatingAdmissionPolicy {
  apiVersion: "admissionregistration.k8s.io/v1";
  kind: "ValidatingAdmissionPolicy";
  metadata: ObjectMeta;
  spec?: ValidatingAdmissionPolicySpec;
  status?: ValidatingAdmissionPolicyStatus;
}
export const ValidatingAdmissionPolicy: BuiltInKind<ValidatingAdmissionPolicy, false> = { apiVersion: "admissionregistration.k8s.io/v1", kind: "ValidatingAdmissionPolicy", plural: "validatingadmissionpolicies", namespaced: false, shortNames: [], subresources: ["status"] };

/** Kubernetes' ValidatingAdmissionPolicyBinding. See `kubectl explain validatingadmissionpolicybindings`. */
export interface ValidatingAdmissionPolicyBinding {
  apiVersion: "admissionregistration.k8s.io/v1";
  kind: "ValidatingAdmissionPolicyBinding";
  metadata: ObjectMeta;
  spec?: ValidatingAdmissionPolicyBindingSpec;
}
export const ValidatingAdmissionPolicyBinding: BuiltInKind<ValidatingAdmissionPolicyBinding, false> = { apiVersion: "admissionregistration.k8s.io/v1", kind: "ValidatingAdmissionPolicyBinding", plural: "validatingadmissionpolicybindings", namespaced: false, shortNames: [], subresources: [] };

/** Kubernetes' ValidatingAdmissionPolicyBindingSpec. See `kubectl explain validatingadmissionpolicybindings.spec`. */
export interface ValidatingAdmissionPolicyBindingSpec {
  matchResources?: MatchResources;
  paramRef?: ParamRef;
  policyName?: string;
  validationActions?: ("Audit" | "Deny" | "Warn")[];
}

/** Kubernetes' ValidatingAdmissionPolicySpec. See `kubectl explain validatingadmissionpolicies.spec`. */
export interface ValidatingAdmissionPolicySpec {
  auditAnnotations?: AuditAnnotation[];
  failurePolicy?: "Fail" | "Ignore" | "";
  matchConditions?: MatchCondition[];
  matchConstraints?: MatchResources;
  paramKind?: ParamKind;
  validations?: Validation[];
  variables?: Variable[];
}

/** Kubernetes' ValidatingAdmissionPolicyStatus. See `kubectl explain validatingadmissionpolicies.status`. */
export interface ValidatingAdmissionPolicyStatus {
  conditions?: Condition[];
  observedGeneration?: Int64;
  typeChecking?: TypeChecking;
}

/** Kubernetes' ValidatingWebhook. See `kubectl explain validatingwebhookconfigurations.webhooks`. */
export interface ValidatingWebhook {
  admissionReviewVersions: string[];
  clientConfig: WebhookClientConfig;
  failurePolicy?: "Fail" | "Ignore" | "";
  matchConditions?: MatchCondition[];
  matchPolicy?: "Equivalent" | "Exact" | "";
  name: string;
  namespaceSelector?: LabelSelector;
  objectSelector?: LabelSelector;
  rules?: RuleWithOperations[];
  sideEffects: "None" | "NoneOnDryRun" | "Some" | "Unknown";
  timeoutSeconds?: Int32;
}

/** Kubernetes' ValidatingWebhookConfiguration. See `kubectl explain validatingwebhookconfigurations`. */
export interface ValidatingWebhookConfiguration {
  apiVersion: "admissionregistration.k8s.io/v1";
  kind: "ValidatingWebhookConfiguration";
  metadata: ObjectMeta;
  webhooks?: ValidatingWebhook[];
}
export const ValidatingWebhookConfiguration: BuiltInKind<ValidatingWebhookConfiguration, false> = { apiVersion: "admissionregistration.k8s.io/v1", kind: "ValidatingWebhookConfiguration", plural: "validatingwebhookconfigurations", namespaced: false, shortNames: [], subresources: [] };

/** Kubernetes' Validation. See `kubectl explain validatingadmissionpolicies.spec.validations`. */
export interface Validation {
  expression: string;
  message?: string;
  messageExpression?: string;
  reason?: string;
}

/** Kubernetes' ValidationRule. See `kubectl explain customresourcedefinitions.spec.versions.schema.openAPIV3Schema.x-kubernetes-validations`. */
export interface ValidationRule {
  fieldPath?: string;
  message?: string;
  messageExpression?: string;
  optionalOldSelf?: boolean;
  reason?: "FieldValueDuplicate" | "FieldValueForbidden" | "FieldValueInvalid" | "FieldValueRequired" | "";
  rule: string;
}

/** Kubernetes' Variable. See `kubectl explain validatingadmissionpolicies.spec.variables`. */
export interface Variable {
  expression: string;
  name: string;
}

/** Kubernetes' Volume. See `kubectl explain pods.spec.volumes`. */
export interface Volume {
  awsElasticBlockStore?: AWSElasticBlockStoreVolumeSource;
  azureDisk?: AzureDiskVolumeSource;
  azureFile?: AzureFileVolumeSource;
  cephfs?: CephFSVolumeSource;
  cinder?: CinderVolumeSource;
  configMap?: ConfigMapVolumeSource;
  csi?: CSIVolumeSource;
  downwardAPI?: DownwardAPIVolumeSource;
  emptyDir?: EmptyDirVolumeSource;
  ephemeral?: EphemeralVolumeSource;
  fc?: FCVolumeSource;
  flexVolume?: FlexVolumeSource;
  flocker?: FlockerVolumeSource;
  gcePersistentDisk?: GCEPersistentDiskVolumeSource;
  gitRepo?: GitRepoVolumeSource;
  glusterfs?: GlusterfsVolumeSource;
  hostPath?: HostPathVolumeSource;
  image?: ImageVolumeSource;
  iscsi?: ISCSIVolumeSource;
  name: string;
  nfs?: NFSVolumeSource;
  persistentVolumeClaim?: PersistentVolumeClaimVolumeSource;
  photonPersistentDisk?: PhotonPersistentDiskVolumeSource;
  portworxVolume?: PortworxVolumeSource;
  projected?: ProjectedVolumeSource;
  quobyte?: QuobyteVolumeSource;
  rbd?: RBDVolumeSource;
  scaleIO?: ScaleIOVolumeSource;
  secret?: SecretVolumeSource;
  storageos?: StorageOSVolumeSource;
  vsphereVolume?: VsphereVirtualDiskVolumeSource;
}

/** Kubernetes' VolumeAttachment. See `kubectl explain volumeattachments`. */
export interface VolumeAttachment {
  apiVersion: "storage.k8s.io/v1";
  kind: "VolumeAttachment";
  metadata: ObjectMeta;
  spec: VolumeAttachmentSpec;
  status?: VolumeAttachmentStatus;
}
export const VolumeAttachment: BuiltInKind<VolumeAttachment, false> = { apiVersion: "storage.k8s.io/v1", kind: "VolumeAttachment", plural: "volumeattachments", namespaced: false, shortNames: [], subresources: ["status"] };

/** Kubernetes' VolumeAttachmentSource. See `kubectl explain volumeattachments.spec.source`. */
export interface VolumeAttachmentSource {
  inlineVolumeSpec?: PersistentVolumeSpec;
  persistentVolumeName?: string;
}

/** Kubernetes' VolumeAttachmentSpec. See `kubectl explain volumeattachments.spec`. */
export interface VolumeAttachmentSpec {
  attacher: string;
  nodeName: string;
  source: VolumeAttachmentSource;
}

/** Kubernetes' VolumeAttachmentStatus. See `kubectl explain volumeattachments.status`. */
export interface VolumeAttachmentStatus {
  attachError?: VolumeError;
  attached: boolean;
  attachmentMetadata?: Record<string, string>;
  detachError?: VolumeError;
}

/** Kubernetes' VolumeAttributesClass. See `kubectl explain volumeattributesclasses`. */
export interface VolumeAttributesClass {
  apiVersion: "storage.k8s.io/v1";
  driverName: string;
  kind: "VolumeAttributesClass";
  metadata: ObjectMeta;
  parameters?: Record<string, string>;
}
export const VolumeAttributesClass: BuiltInKind<VolumeAttributesClass, false> = { apiVersion: "storage.k8s.io/v1", kind: "VolumeAttributesClass", plural: "volumeattributesclasses", namespaced: false, shortNames: ["vac"], subresources: [] };

/** Kubernetes' VolumeDevice. See `kubectl explain pods.spec.containers.volumeDevices`. */
export interface VolumeDevice {
  devicePath: string;
  name: string;
}

/** Kubernetes' VolumeError. See `kubectl explain volumeattachments.status.attachError`. */
export interface VolumeError {
  errorCode?: Int32;
  message?: string;
  time?: Time;
}

/** Kubernetes' VolumeMount. See `kubectl explain pods.spec.containers.volumeMounts`. */
export interface VolumeMount {
  mountPath: string;
  mountPropagation?: "Bidirectional" | "HostToContainer" | "None" | "";
  name: string;
  readOnly?: boolean;
  recursiveReadOnly?: string;
  subPath?: string;
  subPathExpr?: string;
}

/** Kubernetes' VolumeMountStatus. See `kubectl explain pods.status.containerStatuses.volumeMounts`. */
export interface VolumeMountStatus {
  mountPath: string;
  name: string;
  readOnly?: boolean;
  recursiveReadOnly?: string;
}

/** Kubernetes' VolumeNodeAffinity. See `kubectl explain persistentvolumes.spec.nodeAffinity`. */
export interface VolumeNodeAffinity {
  required?: NodeSelector;
}

/** Kubernetes' VolumeNodeResources. See `kubectl explain csinodes.spec.drivers.allocatable`. */
export interface VolumeNodeResources {
  count?: Int32;
}

/** Kubernetes' VolumeProjection. See `kubectl explain pods.spec.volumes.projected.sources`. */
export interface VolumeProjection {
  clusterTrustBundle?: ClusterTrustBundleProjection;
  configMap?: ConfigMapProjection;
  downwardAPI?: DownwardAPIProjection;
  podCertificate?: PodCertificateProjection;
  secret?: SecretProjection;
  serviceAccountToken?: ServiceAccountTokenProjection;
}

/** Kubernetes' VolumeResourceRequirements. See `kubectl explain persistentvolumeclaims.spec.resources`. */
export interface VolumeResourceRequirements {
  limits?: Record<string, Quantity>;
  requests?: Record<string, Quantity>;
}

/** Kubernetes' VsphereVirtualDiskVolumeSource. See `kubectl explain persistentvolumes.spec.vsphereVolume`. */
export interface VsphereVirtualDiskVolumeSource {
  fsType?: string;
  storagePolicyID?: string;
  storagePolicyName?: string;
  volumePath: string;
}

/** Kubernetes' WebhookClientConfig. See `kubectl explain mutatingwebhookconfigurations.webhooks.clientConfig`. */
export interface WebhookClientConfig {
  caBundle?: string;
  service?: ServiceReference;
  url?: string;
}

/** Kubernetes' WebhookConversion. See `kubectl explain customresourcedefinitions.spec.conversion.webhook`. */
export interface WebhookConversion {
  clientConfig?: ApiextensionsWebhookClientConfig;
  conversionReviewVersions: string[];
}

/** Kubernetes' WeightedPodAffinityTerm. See `kubectl explain pods.spec.affinity.podAffinity.preferredDuringSchedulingIgnoredDuringExecution`. */
export interface WeightedPodAffinityTerm {
  podAffinityTerm: PodAffinityTerm;
  weight: Int32;
}

/** Kubernetes' WindowsSecurityContextOptions. See `kubectl explain pods.spec.securityContext.windowsOptions`. */
export interface WindowsSecurityContextOptions {
  gmsaCredentialSpec?: string;
  gmsaCredentialSpecName?: string;
  hostProcess?: boolean;
  runAsUserName?: string;
}
