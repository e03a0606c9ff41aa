import { once } from 'node:events';
import { Agent, request } from 'node:https';
import { buffer } from 'node:stream/consumers';
import { gunzipSync } from 'node:zlib';
import { load } from 'js-yaml';
import { plane } from '../support/index.js';

let agent;

/** One request to kube-apiserver as the admin. Unlike the kit's client it keeps connections, and undoes gzip and YAML. */
export async function exchange({ method, path, headers, payload }) {
  agent ??= new Agent({
    keepAlive: true,
    ca: plane.authorities.serving.cert,
    cert: plane.admin.cert,
    key: plane.admin.key,
  });
  const length = payload === undefined ? {} : { 'content-length': Buffer.byteLength(payload) };
  const outgoing = request(plane.client.url + path, { agent, method, headers: { ...length, ...headers } });
  const [response] = await once(outgoing.end(payload), 'response');
  // A server that refuses a body early may hang up while it is still being sent.
  outgoing.on('error', () => undefined);
  const bytes = await buffer(response);
  const text = (response.headers['content-encoding'] === 'gzip' ? gunzipSync(bytes) : bytes).toString();
  const mediaType = response.headers['content-type']?.split(';')[0];
  const parse = { 'application/json': JSON.parse, 'application/yaml': load }[mediaType] ?? String;
  return { code: response.statusCode, mediaType, headers: response.headersDistinct, body: parse(text) };
}
