import { chmodSync, chownSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { IS_ROOT } from './container.js';

/** What a kubelet fetches and works out for a pod. Whatever is not known here is an error, never a guess. */
export class PodInputs {
  #client;
  #pod;
  #disk;

  /** `disk` is the folder that holds the node's host paths and claims. */
  constructor(client, pod, disk) {
    this.#client = client;
    this.#pod = pod;
    this.#disk = disk;
  }

  async environment(container) {
    const { hostname, port } = new URL(this.#client.url);
    const env = { HOSTNAME: this.#pod.metadata.name, KUBERNETES_SERVICE_HOST: hostname, KUBERNETES_SERVICE_PORT: port };
    for (const { secretRef } of container.envFrom ?? []) {
      if (!secretRef?.optional) throw unknown('envFrom', container.envFrom);
      Object.assign(env, await this.#secret(secretRef.name).catch(() => ({})));
    }
    for (const { name, value = '', valueFrom } of container.env ?? []) {
      env[name] = valueFrom ? await this.#valueFrom(valueFrom) : expand(value, env);
    }
    return env;
  }

  /** Makes the volume's folder, and gives its path. */
  async volume({ name, hostPath, persistentVolumeClaim, emptyDir, ...source }) {
    // It belongs to root, whatever the pod's fsGroup.
    if (hostPath) return folder(join(this.#disk, 'host', hostPath.path), 0o755);
    if (persistentVolumeClaim) {
      return this.#giveToGroup(folder(join(this.#disk, 'claims', persistentVolumeClaim.claimName), 0o2775));
    }
    const dir = folder(join(this.#disk, 'pods', this.#pod.metadata.uid, name), emptyDir ? 0o777 : 0o755);
    if (emptyDir) return dir;

    const { defaultMode, sources = [source] } = Object.values(source)[0];
    for (const each of sources) {
      for (const [path, content] of await this.#filesOf(each)) {
        const file = join(dir, path);
        writeFileSync(file, content);
        chmodSync(file, defaultMode | (this.#pod.spec.securityContext.fsGroup === undefined ? 0 : 0o040));
        this.#giveToGroup(file);
      }
    }
    return dir;
  }

  async #filesOf(source) {
    const { secret, configMap, downwardAPI, serviceAccountToken } = source;
    if (serviceAccountToken) return [[serviceAccountToken.path, await this.#token(serviceAccountToken)]];
    if (downwardAPI) return downwardAPI.items.map(({ path, fieldRef }) => [path, this.#field(fieldRef)]);
    if (!secret && !configMap) throw unknown('volume', source);
    const data = secret
      ? await this.#secret(secret.secretName ?? secret.name)
      : (await this.#request(`configmaps/${configMap.name}`)).data;
    return (secret ?? configMap).items?.map(({ key, path }) => [path, data[key]]) ?? Object.entries(data);
  }

  async #valueFrom(source) {
    const { fieldRef, secretKeyRef } = source;
    if (fieldRef) return this.#field(fieldRef);
    if (secretKeyRef) return (await this.#secret(secretKeyRef.name))[secretKeyRef.key];
    throw unknown('value', source);
  }

  #field = ({ fieldPath }) => fieldPath.split('.').reduce((value, key) => value[key], this.#pod);

  async #secret(name) {
    const { data = {} } = await this.#request(`secrets/${name}`);
    return Object.fromEntries(Object.entries(data).map(([key, value]) => [key, atob(value)]));
  }

  async #token({ expirationSeconds }) {
    const { name, uid } = this.#pod.metadata;
    const body = { spec: { expirationSeconds, boundObjectRef: { apiVersion: 'v1', kind: 'Pod', name, uid } } };
    return (await this.#request(`serviceaccounts/${this.#pod.spec.serviceAccountName}/token`, { body })).status.token;
  }

  #request(path, options = {}) {
    return this.#client.requestOk(`/api/v1/namespaces/${this.#pod.metadata.namespace}/${path}`, options);
  }

  #giveToGroup(path) {
    const { fsGroup } = this.#pod.spec.securityContext;
    if (IS_ROOT && fsGroup !== undefined) chownSync(path, -1, fsGroup);
    return path;
  }
}

/** `$(NAME)` in an argument or a variable. */
export const expand = (text, env) =>
  text.replace(/\$\$|\$\((\w+)\)/g, (all, name) => (name ? (env[name] ?? all) : '$'));

/** One that exists is left as it is. */
function folder(path, mode) {
  if (mkdirSync(path, { recursive: true })) chmodSync(path, mode);
  return path;
}

const unknown = (what, source) => new Error(`this kubelet knows no such ${what}: ${JSON.stringify(source)}`);
