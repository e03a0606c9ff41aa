import { dirname, isAbsolute, resolve } from 'node:path';
import { listAt, stringAt } from '../../../client/fields.js';
import { quote } from '../../../machinery/errors/field-errors.js';
import { valueAt } from '../../../machinery/json.js';
import { within } from '../../../machinery/errors/within.js';
import {
  anything,
  assertSound,
  distinct,
  fields,
  isAbsent,
  listOf,
  required,
  text,
  type Check,
} from '../../config/checks.js';
import { documentsIn, readSourceFile } from '../../config/files.js';

const V1 = 'apiserver.config.k8s.io/v1';

/** What a document may call itself, each as `APIVERSION KIND`, and the fields that it has besides. */
interface Format {
  readonly types: readonly string[];
  readonly content: Readonly<Record<string, Check>>;
}

const FILE: Format = {
  types: [`${V1} AdmissionConfiguration`, 'apiserver.k8s.io/v1alpha1 AdmissionConfiguration'],
  content: {
    plugins: listOf(fields({ name: required(text()), path: text(), configuration: anything }), distinct('name')),
  },
};

const absolutePath = text((path) => (path === '' || isAbsolute(path) ? [] : ['must be an absolute path']));
const WEBHOOKS: Format = {
  types: [`${V1} WebhookAdmissionConfiguration`],
  content: { kubeConfigFile: absolutePath, staticManifestsDir: absolutePath },
};
const policies = (kind: string): Format => ({
  types: [`${V1} ${kind}`],
  content: { staticManifestsDir: absolutePath },
});
const QUOTAS: Format = {
  types: [
    `${V1} ResourceQuotaConfiguration`,
    ...['v1beta1', 'v1alpha1'].map((version) => `resourcequota.admission.k8s.io/${version} Configuration`),
  ],
  content: {
    limitedResources: listOf(
      fields({
        apiGroup: text(),
        resource: required(text()),
        matchContains: listOf(text()),
        matchScopes: listOf(anything),
      }),
    ),
  },
};

const PLUGIN_FORMATS = new Map([
  ['MutatingAdmissionWebhook', WEBHOOKS],
  ['ValidatingAdmissionWebhook', WEBHOOKS],
  ['MutatingAdmissionPolicy', policies('MutatingAdmissionPolicyConfiguration')],
  ['ValidatingAdmissionPolicy', policies('ValidatingAdmissionPolicyConfiguration')],
  ['ResourceQuota', QUOTAS],
]);

export interface ConfigurationFile {
  /** The checked configuration of each plugin that runs and has one. */
  readonly plugins: ReadonlyMap<string, unknown>;
  /** The other entries. A file that is shared with kube-apiserver has some. */
  readonly unused: readonly string[];
}

/** Reads an AdmissionConfiguration, and the files that its entries point to. */
export async function readConfigurationFile(path: string, running: readonly string[]): Promise<ConfigurationFile> {
  const plugins = new Map<string, unknown>();
  const unused: string[] = [];
  for (const entry of listAt(await readDocument(path, FILE), 'plugins')) {
    const [name, ownFile] = [stringAt(entry, 'name'), stringAt(entry, 'path')];
    const format = running.includes(name) ? PLUGIN_FORMATS.get(name) : undefined;
    const inline = valueAt(entry, ['configuration']);
    if (!format) unused.push(name);
    else if (!isAbsent(inline))
      plugins.set(
        name,
        within(`${path}: ${name}`, () => checked(inline, format)),
      );
    else if (ownFile) plugins.set(name, await readDocument(resolve(dirname(path), ownFile), format));
  }
  return { plugins, unused };
}

async function readDocument(path: string, format: Format): Promise<unknown> {
  const file = await readSourceFile(path);
  return within(path, () => {
    const documents = documentsIn(file);
    if (documents.length !== 1) throw new Error(`it must hold one document, and holds ${documents.length}`);
    return checked(documents[0], format);
  });
}

function checked(document: unknown, { types, content }: Format): unknown {
  const type = `${stringAt(document, 'apiVersion')} ${stringAt(document, 'kind')}`;
  if (!types.includes(type))
    throw new Error(`its apiVersion and kind must be ${quote(types[0])}, and are ${quote(type.trim())}`);
  assertSound(fields({ apiVersion: anything, kind: anything, ...content }), document);
  return document;
}
