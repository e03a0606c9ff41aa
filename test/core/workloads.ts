import { inCheckout } from '../../hack/checkout.js';

/** The file of a lone version, with every name of `pizza-apiserver/core` under `core`. The text starts on line 2. */
export const withCore = (text) => ({
  'v1/types.ts':
    `/** @group apps.example.com */ import type { HubObject } from '${inCheckout('src/machinery/meta/types.js')}'; ` +
    `import type * as core from '${inCheckout('src/core/index.js')}';\n${text}`,
});

/** A kind with a pod template, and Kubernetes' types in each other place where one can stand. */
export const WORKLOADS = withCore(`
  export interface Workload extends HubObject {
    /** @protobuf 2 */
    spec: WorkloadSpec;
  }

  export interface WorkloadSpec {
    /**
     * The pods to run.
     * @rule self.spec.containers.size() < 4 // at most three containers
     * @protobuf 1
     */
    template: core.PodTemplateSpec;
    /** @protobuf 2 */
    selector?: core.LabelSelector;
    /**
     * @listType map
     * @listMapKeys port protocol
     * @protobuf 3
     */
    ports?: core.ServicePort[];
    /** @protobuf 4 */
    presets?: Record<string, core.ResourceRequirements>;
    /** @protobuf 5 */
    timeout?: core.Duration;
    /** @protobuf 6 */
    steps?: core.Quantity[];
    /** @protobuf 7 */
    volume?: Volume;
  }

  /** It has the name of a type that the template holds. */
  export interface Volume {
    /** @protobuf 1 */
    metadata?: core.ObjectMeta;
    /** @protobuf 2 */
    size?: core.Quantity;
  }`);
