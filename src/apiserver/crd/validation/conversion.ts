import { fieldError } from '../../../machinery/errors/field-errors.js';
import { parseUrl, UrlError } from '../../../machinery/go/url.js';
import type { ConversionWebhook } from '../../../machinery/scheme/crd.js';
import { checkDns1035Label, checkDnsSubdomain, type NameCheck } from '../../../machinery/validation/names.js';
import { required, requiredOneOf, validName, type Errors } from './field-checks.js';

const REVIEW_VERSIONS = ['v1', 'v1beta1'];
const CLIENT_CONFIG = 'spec.conversion.webhook.clientConfig';
const VERSIONS = 'spec.conversion.webhook.conversionReviewVersions';

interface WrittenConversion {
  readonly strategy: string;
  readonly webhook?: Partial<ConversionWebhook>;
}

/** As in Kubernetes, the `caBundle` may be a placeholder that something else fills in later. */
export function* validateConversion({ strategy, webhook = {} }: WrittenConversion): Errors {
  const { clientConfig, conversionReviewVersions } = webhook;
  yield* requiredOneOf('spec.conversion.strategy', strategy, ['None', 'Webhook']);
  if (strategy === 'Webhook') {
    yield* validateClientConfig(clientConfig ?? {});
    yield* validateReviewVersions(conversionReviewVersions ?? []);
    return;
  }
  const why = 'should not be set when strategy is not set to Webhook';
  if (clientConfig) yield fieldError.forbidden(CLIENT_CONFIG, why);
  if (conversionReviewVersions) yield fieldError.forbidden(VERSIONS, why);
}

function* validateClientConfig({ url, service }: ConversionWebhook['clientConfig']): Errors {
  if ((url === undefined) === (service === undefined)) {
    yield fieldError.required(CLIENT_CONFIG, 'exactly one of url or service is required');
  } else if (service) {
    const { namespace, name, port, path = '/' } = service;
    yield* required(`${CLIENT_CONFIG}.service.namespace`, namespace);
    yield* required(`${CLIENT_CONFIG}.service.name`, name);
    yield* validName(`${CLIENT_CONFIG}.service.path`, path, checkServicePath);
    if (port < 1 || port > 65_535) {
      yield fieldError.invalid(`${CLIENT_CONFIG}.service.port`, port, 'must be between 1 and 65535, inclusive');
    }
  } else if (!isWebhookUrl(url ?? '')) {
    // It is not quoted, since it may hold a password.
    yield fieldError.forbidden(`${CLIENT_CONFIG}.url`, 'must be https://host[/path], with no user, query or fragment');
  }
}

function isWebhookUrl(text: string): boolean {
  try {
    const { scheme, host, query } = parseUrl(text);
    return scheme === 'https' && host !== '' && query === '' && !/^[^/]*\/\/[^/?#]*@|#./s.test(text);
  } catch (error) {
    if (error instanceof UrlError) return false;
    throw error;
  }
}

const checkServicePath: NameCheck = (path) => {
  if (!path.startsWith('/')) return ["must start with a '/'"];
  const segments = path.replace(/\/$/, '').split('/').slice(1);
  return segments.flatMap((segment, index) => checkDnsSubdomain(segment).map((why) => `segment[${index}]: ${why}`));
};

function* validateReviewVersions(versions: readonly string[]): Errors {
  for (const [index, version] of versions.entries()) {
    if (versions.indexOf(version) < index) yield fieldError.duplicate(`${VERSIONS}[${index}]`, version);
    else yield* validName(`${VERSIONS}[${index}]`, version, checkDns1035Label);
  }
  if (!versions.some((version) => REVIEW_VERSIONS.includes(version))) {
    yield fieldError.invalid(VERSIONS, versions, `must include at least one of ${REVIEW_VERSIONS.join(', ')}`);
  }
}
