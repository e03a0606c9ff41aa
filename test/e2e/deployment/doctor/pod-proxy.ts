import { once } from 'node:events';
import { writeFile } from 'node:fs/promises';
import { Agent, createServer, request } from 'node:https';
import { kubeconfigFor } from '../../../../src/apiserver/cluster/kubeconfig-text.js';
import { loopback } from '../../../support/certificates.js';
import { plane } from '../../support/index.js';

/** kube-apiserver will not proxy to a pod on loopback. This stands in front of it, and answers for the pod at one path. */
export async function withPodAnswering({ path, status, body, kubeconfig }, work) {
  const { cert, key } = plane.admin;
  const agent = new Agent({ keepAlive: true, maxSockets: 2, ca: plane.authorities.serving.cert, cert, key });
  const front = createServer({ cert: loopback.cert, key: loopback.key }, (incoming, response) => {
    if (incoming.url === path) return void response.writeHead(status).end(body);
    const passBack = (reply) => reply.pipe(response.writeHead(reply.statusCode));
    const outgoing = request(plane.client.url + incoming.url, { agent, method: incoming.method }, passBack);
    incoming.pipe(outgoing.on('error', () => response.destroy()));
  });
  await once(front.listen(0, '127.0.0.1'), 'listening');
  const cluster = { url: `https://127.0.0.1:${front.address().port}`, ca: loopback.cert };
  await writeFile(kubeconfig, kubeconfigFor(cluster, { token: 'unused' }));
  return work().finally(() => {
    front.close();
    agent.destroy();
  });
}
