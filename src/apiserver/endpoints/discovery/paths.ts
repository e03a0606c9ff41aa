import type { ServedGroup } from '../catalog.js';
import { covers, parseAccept } from '../request/media-types.js';
import { fixedDocument, type PathHandler } from '../response/fixed-document.js';
import { apiGroupDiscoveryList, DISCOVERY_GROUP, DISCOVERY_KIND } from './aggregated.js';
import { apiGroup, apiGroupList, apiResourceList } from './legacy.js';

/** These never touch the store: while the aggregator's probe of one fails, no namespace in the cluster can be deleted. */
export function discoveryPaths(catalog: readonly ServedGroup[]): Map<string, PathHandler> {
  const paths = new Map([['/apis', rootHandler(catalog)]]);
  for (const group of catalog) {
    paths.set(`/apis/${group.name}`, fixedDocument(apiGroup(group)).send);
    for (const version of group.versions)
      paths.set(`/apis/${version.apiVersion}`, fixedDocument(apiResourceList(version)).send);
  }
  return paths;
}

function rootHandler(catalog: readonly ServedGroup[]): PathHandler {
  const legacy = fixedDocument(apiGroupList(catalog));
  const typeParameters = (g = '', v = '', as = '') => `;g=${g};v=${v};as=${as}`;
  const aggregated = new Map(
    ['v2', 'v2beta1'].map((version) => {
      // The aggregator ignores the body unless the Content-Type repeats these.
      const parameters = typeParameters(DISCOVERY_GROUP, version, DISCOVERY_KIND);
      return [parameters, fixedDocument(apiGroupDiscoveryList(catalog, version), parameters)];
    }),
  );

  return (exchange) => {
    const [document = legacy] = parseAccept(exchange.request.headers.accept).flatMap((accepted) => {
      const { parameters } = accepted;
      if (!covers(accepted, 'application/json')) return [];
      if (!parameters.has('as')) return legacy;
      return aggregated.get(typeParameters(parameters.get('g'), parameters.get('v'), parameters.get('as'))) ?? [];
    });
    return document.send(exchange);
  };
}
