import { X509Certificate } from 'node:crypto';
import { posix } from 'node:path';
import { stringAt } from '../../../../client/fields.js';
import { fault, ok, unchecked, type Finding } from '../finding.js';
import { corePath, type Installation } from '../installation.js';

/** Both the server and cert-manager renew well before this little of a certificate's life is left. */
const OVERDUE_SHARE = 0.1;

export async function checkCertificates(installation: Installation): Promise<Finding[]> {
  const serving = await checkServing(installation).catch(unchecked);
  const bundles = (await installation.apiServices()).flatMap(({ name, object }) => {
    const bundle = stringAt(object, 'spec', 'caBundle');
    // During a renewal the bundle also holds the old CA, whose end does no harm.
    const newest = certificatesIn(bundle).sort((a, b) => Date.parse(b.validTo) - Date.parse(a.validTo))[0];
    return bundle ? [judge(`the caBundle of ${name}`, newest, installation)] : [];
  });
  return [serving, ...bundles.filter(({ verdict }) => verdict !== 'ok')];
}

async function checkServing(installation: Installation): Promise<Finding> {
  const workload = await installation.workload();
  const file = workload.flag('tls-cert-file');
  const source = file ? workload.secretAt(posix.dirname(file)) : workload.objectNamedBy('serving-secret');
  if (!source) throw new Error(`${workload.reference} takes its certificate from no Secret`);
  const title = `the Secret ${source.namespace}/${source.name}`;
  const secret = await installation.find(corePath(source.namespace, 'secrets', source.name));
  if (secret === undefined) return fault(`${title} is missing`, 'apply the manifests again');
  const [certificate] = certificatesIn(stringAt(secret, 'data', file ? posix.basename(file) : 'tls.crt'));
  return judge(title, certificate, installation);
}

function judge(title: string, certificate: X509Certificate | undefined, { logsCommand }: Installation): Finding {
  const cure = `a running server (or cert-manager) issues and renews it, so read why it has not: ${logsCommand}`;
  if (!certificate) return fault(`${title} holds no readable certificate`, cure);
  const [from, to, now] = [Date.parse(certificate.validFrom), Date.parse(certificate.validTo), Date.now()];
  const end = new Date(to).toISOString();
  if (now > to) return fault(`${title} expired at ${end}`, cure);
  if (now < from) return fault(`${title} is not valid until ${new Date(from).toISOString()}`, 'correct the clocks');
  if (to - now < (to - from) * OVERDUE_SHARE) return fault(`${title} is overdue for renewal, and ends at ${end}`, cure);
  return ok(`${title} is valid until ${end}`);
}

function certificatesIn(base64: string): X509Certificate[] {
  const pem = Buffer.from(base64, 'base64').toString();
  return (pem.match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g) ?? []).flatMap((block) => {
    try {
      return [new X509Certificate(block)];
    } catch {
      return [];
    }
  });
}
