import { abortable } from '../../../machinery/abort.js';
import { messageOf } from '../../../machinery/errors/message-of.js';
import { StatusError } from '../../../machinery/errors/status.js';
import { valueAt } from '../../../machinery/json.js';
import type { VersionedObject } from '../../../machinery/meta/types.js';
import type { CustomResourceDefinition } from '../../../machinery/scheme/crd.js';
import type { Kind } from '../../../machinery/scheme/kind.js';
import { parseClientConfig } from '../../admission/webhooks/configuration.js';
import { decodeReply } from '../../admission/webhooks/decode-reply.js';
import { ServiceResolver } from '../../admission/webhooks/service-resolver.js';
import { WebhookTransport, type TransportDependencies } from '../../admission/webhooks/transport.js';
import type { ClusterClient } from '../../cluster/connect.js';
import type { ConversionWebhooks } from '../../registry/versions/converter.js';
import { Authorities, clientConfigOf, HOW_TO_TRUST, type Trust } from './authorities.js';
import { BadReply, convertedObjects, reviewOf, typeName, type Review } from './review.js';

/** One call to a conversion webhook, as in kube-apiserver. */
const CONVERSION_TIMEOUT_SECONDS = 30;
/** A conversion webhook's reply, besides four times the review: some send that back, and keep a copy in an annotation. */
const MAX_EXTRA_REPLY_BYTES = 16 << 20;

/** What TLS says of a certificate that no trusted authority has signed. */
const UNKNOWN_AUTHORITY =
  /^(?:UNABLE_TO_(?:VERIFY|GET_ISSUER)|(?:DEPTH_ZERO_)?SELF_SIGNED|CERT_(?:SIGNATURE|UNTRUSTED|HAS_EXPIRED))/;

/** Calls the webhooks of a server's CRDs. It does nothing until the first call, so a webhook that is down stops no start. */
export class WebhookClient implements ConversionWebhooks {
  readonly #cluster: ClusterClient | undefined;
  readonly #transport: WebhookTransport;
  readonly #authorities = new Map<CustomResourceDefinition, Authorities>();

  constructor(cluster: ClusterClient | undefined) {
    this.#cluster = cluster;
    const reach = cluster ? { services: new ServiceResolver(cluster), cluster } : NO_CLUSTER;
    this.#transport = new WebhookTransport({ ...reach, logins: undefined, env: process.env });
  }

  async convert(
    { crd, name }: Kind,
    objects: readonly VersionedObject[],
    apiVersion: string,
    signal: AbortSignal,
  ): Promise<VersionedObject[]> {
    if (crd?.spec.conversion.strategy !== 'Webhook') throw new Error(`${name} has no conversion webhook`);
    const review = reviewOf(crd.spec.conversion.webhook.conversionReviewVersions, objects, apiVersion);
    try {
      return convertedObjects(review, decodeReply(await this.#post(crd, review, signal)));
    } catch (cause) {
      signal.throwIfAborted();
      const why = cause instanceof BadReply ? cause.message : `failed: ${messageOf(cause)}`;
      const message = `conversion webhook for ${typeName(objects[0]?.apiVersion ?? '', name)} ${why}`;
      throw new StatusError({ code: 500, reason: '', message }, { cause });
    }
  }

  close(): void {
    this.#transport.close();
  }

  async #post(crd: CustomResourceDefinition, review: Review, signal: AbortSignal): Promise<Buffer> {
    const authorities = this.#authorities.get(crd) ?? new Authorities(crd, this.#cluster);
    this.#authorities.set(crd, authorities);
    const { target } = parseClientConfig(clientConfigOf(crd));
    const post = ({ caBundle }: Trust) =>
      this.#transport.post(
        { target, caBundle, timeoutSeconds: CONVERSION_TIMEOUT_SECONDS },
        review,
        (sentBytes) => 4 * sentBytes + MAX_EXTRA_REPLY_BYTES,
        signal,
      );

    try {
      return await post(await abortable(authorities.current(), signal));
    } catch (error) {
      if (!isUntrusted(error)) throw error;
    }
    const trust = await abortable(authorities.renewed(), signal);
    return post(trust).catch((cause: unknown) => {
      if (!isUntrusted(cause)) throw cause;
      const tried = trust.problems.length > 0 ? ` (cannot read ${trust.problems.join('; ')})` : '';
      throw new Error(`${messageOf(cause)}; to trust its authority, ${HOW_TO_TRUST}${tried}`, { cause });
    });
  }
}

function isUntrusted(error: unknown): boolean {
  const code = valueAt(error, ['cause', 'code']);
  return typeof code === 'string' && UNKNOWN_AUTHORITY.test(code);
}

function lacksCluster(): never {
  throw new Error("there is no cluster to ask; give the webhook a url in the CRD's file");
}

const NO_CLUSTER: Pick<TransportDependencies, 'services' | 'cluster'> = {
  services: { routeTo: lacksCluster },
  cluster: { bytes: lacksCluster },
};
