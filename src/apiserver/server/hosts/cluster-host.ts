import { choosePlugins, startAdmission } from '../../admission/chain.js';
import { openConfiguration } from '../../admission/config/open-configuration.js';
import type { PluginContext } from '../../admission/standard-plugin.js';
import type { Authorizer } from '../../auth/authorizer.js';
import { startDelegation } from '../../auth/delegation.js';
import { apiServiceHolder } from '../../certificates/secret/ca-holder.js';
import { openCertificateSource } from '../../certificates/source.js';
import { apiServiceNames } from '../../cluster/api-services.js';
import { connectToCluster } from '../../cluster/connect.js';
import type { Registration } from '../../cluster/registration/registrar.js';
import { followFlowControl } from '../../fairness/flows.js';
import { prefixOf } from '../../registry/stored/keys.js';
import { keepToRecordedStore } from '../../store-identity/keep-to-recorded-store.js';
import type { Host, HostSetup } from './host.js';

/** Behind the aggregator: the cluster says who a caller is, what it may do, and which rules hold. */
export async function clusterHost({ api, options, log, signal, closers }: HostSetup): Promise<Host> {
  const kinds = api.resources.map(({ kind }) => kind);
  const chosen = choosePlugins(api.admission ?? [], options);
  const { admissionControlConfigFile: file } = options;
  const running = chosen.map(({ name }) => name);
  const configuration = file === undefined ? undefined : await openConfiguration(file, running, log);

  const connect = async (kubeconfig = options.kubeconfig) => closers.add(await connectToCluster(kubeconfig));
  const cluster = { client: await connect(), log };
  const authenticationCluster = await connect(options.authenticationKubeconfig);
  const authorizationCluster = await connect(options.authorizationKubeconfig);
  const holders = apiServiceNames(kinds).map(apiServiceHolder);
  const { registerService: service, registerOwner: owner } = options;
  let registration: Registration | undefined;

  return {
    cluster,
    certificates: closers.add(await openCertificateSource(options, { cluster, holders, signal })),
    guardStore: ({ store, backend }) =>
      keepToRecordedStore(options, {
        program: api.name,
        cluster,
        backend,
        startEpoch: () => store.startEpoch(),
        async holdsObjects() {
          await store.refresh(new AbortController().signal);
          return kinds.some((kind) => store.count(prefixOf(kind)) > 0);
        },
      }),
    startAccessControl(observer) {
      const { authenticator, authorizer, trust } = closers.add(
        startDelegation({ authenticationCluster, authorizationCluster, log }),
      );
      const isAllowed = verdictsOf(authorizer);
      if (configuration) closers.add(configuration.follow(observer));
      const admission = closers.add(startAdmission(chosen, { cluster, kinds, isAllowed, observer, configuration }));
      const readiness = [
        { name: 'client-ca', passes: () => trust.isLoaded },
        { name: 'informer-sync', passes: () => admission.hasSynced() },
      ];
      return {
        trust,
        authenticator,
        authorizer,
        plugins: admission.plugins,
        classify: closers.add(followFlowControl(cluster)).classify,
        namespaces: admission.namespaces,
        quotas: admission.quotas,
        readiness,
      };
    },
    endpoints: [],
    readiness: service ? [{ name: 'registration', passes: () => registration?.isComplete === true }] : [],
    async announce(server) {
      if (service === undefined) return;
      const { keepRegistered } = await import('../../cluster/registration/registrar.js');
      const servesCrds = kinds.some(({ crd }) => crd);
      const apiServices = apiServiceNames(kinds);
      registration = closers.add(keepRegistered({ ...server, cluster, service, owner, apiServices, servesCrds }));
    },
  };
}

const verdictsOf =
  (authorizer: Authorizer): PluginContext['isAllowed'] =>
  async (user, info, signal) => {
    const { kind, reason = '' } = await authorizer.authorize(user, info, signal);
    return { allowed: kind === 'allow', reason };
  };
