import { inCheckout } from '../../../hack/checkout.js';
import { compile } from '../../../hack/compile.js';
import { loadCrds } from '../../../src/apiserver/index.js';
import { plane } from './cluster.js';
import { progress } from './programs.js';

/** Runs the program with the CRDs of one file or folder, behind the aggregator. The caller removes it. */
export async function startCrdServer(name: string, path: string) {
  await compile(progress);
  const command = [process.execPath, inCheckout('dist/main.js')];
  return plane.startServer({ name, scheme: await loadCrds(path), command, env: { PIZZA_APISERVER_CRD: path } });
}
