export { Authority } from '../../../src/testing/control-plane/authority.js';
export { eventually } from '../../../src/testing/control-plane/eventually.js';
export { FRONT_PROXY_NAME } from '../../../src/testing/control-plane/authority.js';
export { programs } from '../../../src/testing/programs/catalog.js';
export { freshNamespace, plane, server, useCluster, useControlPlane } from './cluster.js';
export { usePrograms } from './programs.js';
