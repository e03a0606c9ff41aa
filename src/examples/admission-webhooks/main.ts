import {
  defineMutatingWebhook,
  defineValidatingWebhook,
  fieldError,
  runCommandLine,
  subresourceOf,
  textFlag,
} from '../../apiserver/index.js';
import { Deployment, Pod, type Scale } from '../../core/index.js';

/** A container that asks for nothing is the first to be evicted. */
const requests = defineMutatingWebhook(Pod, {
  name: 'requests.example.com',
  operations: ['CREATE'],
  mutate({ spec }, { warn }) {
    for (const container of spec?.containers ?? []) {
      if (container.resources?.requests?.memory !== undefined) continue;
      container.resources = { ...container.resources, requests: { ...container.resources?.requests, memory: '64Mi' } };
      warn(`the container ${container.name} asks for no memory, and gets 64Mi`);
    }
  },
});

const registry = textFlag('--registry', 'where images must come from', 'registry.example.com');

const images = defineValidatingWebhook(Deployment, {
  name: 'images.example.com',
  validate({ spec }, { old, flag }) {
    // An image that it had before the rule stays, or nothing else of it could be changed.
    const had = old?.spec?.template.spec?.containers.map(({ image }) => image) ?? [];
    return spec?.template.spec?.containers.flatMap(({ image = '' }, index) =>
      image.startsWith(`${flag(registry)}/`) || had.includes(image)
        ? []
        : [fieldError.invalid(`spec.template.spec.containers[${index}].image`, image, `must be in ${flag(registry)}`)],
    );
  },
});

const MAX_REPLICAS = 10;

function limitReplicas({ spec }: Deployment | Scale, { old }: { old: Deployment | Scale | undefined }) {
  const replicas = spec?.replicas ?? 0;
  // One that was larger before the rule may stay so, or shrink.
  const isAllowed = replicas <= Math.max(MAX_REPLICAS, old?.spec?.replicas ?? 0);
  return isAllowed ? [] : [fieldError.invalid('spec.replicas', replicas, `must be ${MAX_REPLICAS} at most`)];
}

const replicas = defineValidatingWebhook(Deployment, { name: 'replicas.example.com', validate: limitReplicas });
/** `kubectl scale` and autoscalers write a Scale, which no webhook for Deployments sees. */
const scaling = defineValidatingWebhook(subresourceOf(Deployment, 'scale'), {
  name: 'scaling.example.com',
  validate: limitReplicas,
});

await runCommandLine({
  name: 'house-rules',
  version: '0.0.0',
  resources: [],
  webhooks: [requests, images, replicas, scaling],
  flags: [registry],
});
