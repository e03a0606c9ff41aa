export type { AggregatedServer, AggregatedServerOptions } from './control-plane/aggregated-server.js';
export { Authority } from './control-plane/authority.js';
export { startControlPlane, type ControlPlane, type ControlPlaneOptions } from './control-plane/control-plane.js';
export type { Daemon } from './control-plane/daemon.js';
export { eventually } from './control-plane/eventually.js';
export type { HttpsClient, Reply, RequestOptions } from './control-plane/https-client.js';
export type { User } from './control-plane/users.js';
export type { Fault } from './backend-contract/failing.js';
export {
  backendContract,
  maintenanceContract,
  type BackendContractOptions,
  type DatabaseUnderTest,
} from './backend-contract/suite.js';
export { startInProcessCluster, type InProcessCluster } from './in-process-cluster/in-process-cluster.js';
export { startInProcessServer, type InProcessOptions, type InProcessServer } from './in-process-server.js';
export { runLocalCluster, type LocalClusterOptions } from './local-cluster.js';
export { narrow, type Narrowing } from './roundtrip/generators/objects.js';
export { hubObjects, versionedObjects } from './roundtrip/generators/objects.js';
export { roundtripFuzz, type RoundtripFuzzOptions } from './roundtrip/fuzz.js';
export { startTwin, type Twin, type TwinOptions } from './twin/twin.js';
