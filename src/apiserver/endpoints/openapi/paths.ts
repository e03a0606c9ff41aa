import type { ServedGroup } from '../catalog.js';
import { fixedDocument, type PathHandler } from '../response/fixed-document.js';
import { openApiV2 } from './v2.js';
import { openApiV3, type ApiInfo } from './v3.js';

export function openApiPaths(catalog: readonly ServedGroup[], info: ApiInfo): Map<string, PathHandler> {
  const versions = catalog.flatMap((group) => group.versions);
  const paths = new Map([['/openapi/v2', fixedDocument(openApiV2(versions, info)).send]]);
  const index: Record<string, object> = {};
  for (const version of versions) {
    const { hash, send } = fixedDocument(openApiV3(version, info));
    const key = `apis/${version.apiVersion}`;
    paths.set(`/openapi/v3/${key}`, (exchange) => {
      // A new schema gets a new URL.
      if (exchange.info.query.get('hash') === hash) exchange.response.setHeader('cache-control', 'public, immutable');
      return send(exchange);
    });
    index[key] = { serverRelativeURL: `/openapi/v3/${key}?hash=${hash}` };
  }
  return paths.set('/openapi/v3', fixedDocument({ paths: index }).send);
}
