import { once } from 'node:events';
import { createServer } from 'node:https';
import { json } from 'node:stream/consumers';
import { VersionCodec } from '../../machinery/codec/version-codec.js';
import { messageOf } from '../../machinery/errors/message-of.js';
import { convertPartial } from '../../machinery/managed-fields/convert-partial.js';
import type { VersionedObject } from '../../machinery/meta/types.js';
import type { KindVersion } from '../../machinery/scheme/kind.js';
import type { Scheme } from '../../machinery/scheme/scheme.js';
import type { Authority } from '../control-plane/authority.js';
import { LOOPBACK } from '../control-plane/ports.js';

const PREFIX = 'twin.';

/** A group or an apiVersion as the twin spells it. */
export const toTwin = (name: string): string => PREFIX + name;

const fromTwin = (name: string): string => name.slice(PREFIX.length);

interface ConversionRequest {
  readonly uid: string;
  readonly desiredAPIVersion: string;
  readonly objects: readonly VersionedObject[];
}

export interface ConversionWebhook {
  readonly url: string;
  close(): Promise<void>;
}

/** Answers kube-apiserver's ConversionReviews for the twin's group, in this process. */
export async function serveConversions(scheme: Scheme, authority: Authority): Promise<ConversionWebhook> {
  const codecFor = codecsOf(scheme);
  const keyPair = await authority.issue({ commonName: 'twin', hosts: [LOOPBACK] });
  // kube-apiserver reuses an idle connection for longer than Node would keep it.
  const server = createServer({ ...keyPair, keepAliveTimeout: 0 }, (incoming, outgoing) => {
    json(incoming)
      .then((review) => outgoing.setHeader('content-type', 'application/json').end(answer(codecFor, review)))
      .catch((error: unknown) => outgoing.writeHead(400).end(messageOf(error)));
  });
  await once(server.listen(0, LOOPBACK), 'listening');
  const address = server.address();
  if (address === null || typeof address === 'string') throw new Error('the conversion webhook has no port');
  return {
    url: `https://${LOOPBACK}:${address.port}/`,
    async close() {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}

type CodecFor = (apiVersion: string, kind: string) => VersionCodec;

function codecsOf(scheme: Scheme): CodecFor {
  const codecs = new Map<KindVersion, VersionCodec>();
  return (apiVersion, kindName) => {
    const { kind, version } = scheme.lookUp(apiVersion, kindName);
    const codec = codecs.get(version) ?? new VersionCodec(kind, version);
    codecs.set(version, codec);
    return codec;
  };
}

function answer(codecFor: CodecFor, review: unknown): string {
  if (!isReview(review)) throw new Error('expected a ConversionReview with a request');
  const response = { uid: review.request.uid, ...convertAll(codecFor, review.request) };
  return JSON.stringify({ apiVersion: 'apiextensions.k8s.io/v1', kind: 'ConversionReview', response });
}

const isReview = (value: unknown): value is { request: ConversionRequest } =>
  value instanceof Object && 'request' in value && value.request instanceof Object;

function convertAll(codecFor: CodecFor, { objects, desiredAPIVersion }: ConversionRequest): object {
  try {
    const convertedObjects = objects.map((object) => {
      const own = { ...object, apiVersion: fromTwin(object.apiVersion) };
      // Server-side apply sends parts of objects, and takes a default that appears in them for a field that stays.
      const converted = convertPartial(
        own,
        codecFor(own.apiVersion, own.kind),
        codecFor(fromTwin(desiredAPIVersion), own.kind),
      );
      return { ...converted, apiVersion: desiredAPIVersion, metadata: { ...object.metadata } };
    });
    return { result: { status: 'Success' }, convertedObjects };
  } catch (error) {
    return { result: { status: 'Failure', message: messageOf(error) } };
  }
}
