import { checkRules } from '../cel/index.js';
import { customNode } from '../machinery/scheme/custom-schema.js';
import { structuralSchema } from './emit/crds.js';
import { isKind, type Api } from './model.js';
import type { Report } from './problems.js';

/** Reports each `@rule` that Kubernetes would refuse in a CRD. A rule's cost depends on where its type is used. */
export function reportBadRules({ hub, versions }: Api, report: Report): void {
  for (const kind of [hub, ...versions].flatMap(({ types }) => types.filter(isKind))) {
    for (const { field, message } of checkRules(customNode(structuralSchema(kind)), kind.name)) {
      const place = field.replace(/\.properties\[(.*?)\]/g, '.$1').replace(/\.x-kubernetes-validations.*/, '');
      report(kind.place, `the @rule of ${place}: ${message}`);
    }
  }
}
