// Runs in the thread of chart-values.ts. The whole library is loaded here, so that the project's code finds it ready.
import { apiServiceNames } from '../apiserver/cluster/api-services.js';
import { controllerRbac, rulesOf } from '../apiserver/commands/controller/controller-rbac.js';
import '../apiserver/index.js';
import type { ApiDefinition } from '../apiserver/server/api-definition.js';

export function describeApi(api: ApiDefinition, namespace = api.name): { values: object; rbac: object[] } {
  const { name, version, resources, controllers } = api;
  const rbac = controllerRbac(api, { namespace });
  const apiServices = apiServiceNames(resources.map(({ kind }) => kind));
  return { values: { name, version, apiServices, controllerRules: rbac.length > 0 ? rulesOf(controllers) : [] }, rbac };
}
