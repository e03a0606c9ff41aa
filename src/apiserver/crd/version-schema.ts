import { withDefaults } from '../../machinery/codec/defaults.js';
import { cloneJson } from '../../machinery/json.js';
import type { CrdVersion, CustomResourceDefinition } from '../../machinery/scheme/crd.js';
import { customDocument } from '../../machinery/scheme/custom-schema.js';
import type { KindVersion, ScalePaths } from '../../machinery/scheme/kind.js';
import { SchemaNode } from '../../machinery/scheme/schema.js';

// eslint-disable-next-line @typescript-eslint/no-unsafe-type-assertion -- a copy has the type of its original
export const copyObject = <T extends object>(object: T): T => cloneJson(object) as T;

/** What the generator writes as code for a typed API, read off a CRD's schema. */
export function schemaParts(
  { spec }: CustomResourceDefinition,
  { name, schema: { openAPIV3Schema }, subresources }: CrdVersion,
): Pick<KindVersion, 'schema' | 'setDefaults' | 'copy' | 'scale'> {
  const schema = customDocument([...spec.group.split('.').reverse(), name, spec.names.kind].join('.'), openAPIV3Schema);
  const root = SchemaNode.of(schema);
  return {
    schema,
    setDefaults(object) {
      const defaulted = withDefaults(root, object);
      if (defaulted !== object) Object.defineProperties(object, Object.getOwnPropertyDescriptors(defaulted));
    },
    copy: copyObject,
    scale: subresources?.scale && scalePaths(subresources.scale),
  };
}

type Scale = NonNullable<NonNullable<CrdVersion['subresources']>['scale']>;

const stepsOf = (path: string): string[] => path.slice(1).split('.');

const scalePaths = ({ specReplicasPath, statusReplicasPath, labelSelectorPath }: Scale): ScalePaths => ({
  replicas: stepsOf(specReplicasPath),
  current: stepsOf(statusReplicasPath),
  selector: labelSelectorPath ? stepsOf(labelSelectorPath) : undefined,
});
