// Does all that needs the network, before the test loses it. It takes the folder for the node's disk.
import { acquireProgram } from '../../../src/testing/programs/acquire.js';
import { programs } from '../../../src/testing/programs/catalog.js';
import { progress } from '../../e2e/support/programs.js';
import { buildDisk } from './disk.js';

const { etcd, kubeApiserver, kubectl, helm, postgres, minio } = programs;
for (const program of [etcd, kubeApiserver, kubectl, helm, postgres, minio])
  await acquireProgram(program, { progress });
await buildDisk(process.argv[2]);
