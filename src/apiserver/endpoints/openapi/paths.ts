import { rootPathOf } from '../../../machinery/scheme/object-type.js';
import type { ServedGroup } from '../catalog.js';
import { fixedDocument, type FixedDocument, type PathHandler } from '../response/fixed-document.js';
import { openApiV2 } from './v2.js';
import { openApiV3, type ApiInfo } from './v3.js';

/** The documents of many CRDs take megabytes, so each is made when it is first asked for. */
function onDemand(content: () => object): () => FixedDocument {
  let document: FixedDocument | undefined;
  return () => (document ??= fixedDocument(content()));
}

export function openApiPaths(catalog: readonly ServedGroup[], info: ApiInfo): Map<string, PathHandler> {
  const versions = catalog.flatMap((group) => group.versions);
  const v2 = onDemand(() => openApiV2(versions, info));
  const v3 = versions.map(
    (version) => [rootPathOf(version.apiVersion).slice(1), onDemand(() => openApiV3(version, info))] as const,
  );
  const index = onDemand(() => ({
    paths: Object.fromEntries(
      v3.map(([key, document]) => [key, { serverRelativeURL: `/openapi/v3/${key}?hash=${document().hash}` }]),
    ),
  }));

  const paths = new Map<string, PathHandler>([
    ['/openapi/v2', (exchange) => v2().send(exchange)],
    ['/openapi/v3', (exchange) => index().send(exchange)],
  ]);
  for (const [key, document] of v3) {
    paths.set(`/openapi/v3/${key}`, (exchange) => {
      const { hash, send } = document();
      // A new schema gets a new URL.
      if (exchange.info.query.get('hash') === hash) exchange.response.setHeader('cache-control', 'public, immutable');
      return send(exchange);
    });
  }
  return paths;
}
