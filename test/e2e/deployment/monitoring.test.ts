import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { dump, loadAll } from 'js-yaml';
import { inCheckout } from '../../../hack/checkout.js';
import { programs } from '../../../src/testing/programs/catalog.js';
import { Child, runOrThrow } from '../../../src/testing/programs/child.js';
import { server, useCluster } from '../support/cluster.js';
import { usePrograms } from '../support/programs.js';
import { useScratchDirs } from '../support/scratch.js';

const OURS = 'job="pizza-apiserver",namespace="pizza-apiserver"';
const COMMITS = 'apiserver_storage_operation_duration_seconds_bucket';

/** Each series with its values, one a minute: while all is well, and while the alert is due. */
const CASES = {
  Down: [['up', '', '1x30', '0x30']],
  CertificateExpiring: [['apiserver_serving_certificate_expiration_timestamp_seconds', '', '9000000x30', '500000x30']],
  QuotaFilling: [
    ['apiserver_storage_size_bytes', '', '79x30', '81x30'],
    ['apiserver_storage_quota_bytes', '', '100x30', '100x30'],
  ],
  Errors: [
    ['apiserver_request_total', 'resource="pizzas",code="200"', '0+100x30', '0+100x30'],
    ['apiserver_request_total', 'resource="pizzas",code="503"', '0+4x30', '0+7x30'],
  ],
  StoreUnavailable: [['apiserver_storage_available', '', '1x30', '0x30']],
  StoreSlow: [
    [COMMITS, 'operation="commit",le="1"', '0+1000x30', '0+950x30'],
    [COMMITS, 'operation="commit",le="2.5"', '0+1000x30', '0+1000x30'],
    [COMMITS, 'operation="commit",le="+Inf"', '0+1000x30', '0+1000x30'],
  ],
  BackupStale: [['apiserver_backup_problem', 'problem="stale"', '0x30', '1x30']],
  BackupFailed: [['apiserver_backup_problem', 'problem="failed"', '0x30', '1x30']],
  BackupSharesDisk: [['apiserver_backup_problem', 'problem="shares_disk"', '0x30', '1x30']],
};

describe('monitoring', () => {
  const paths = usePrograms(programs.helm, programs.promtool);
  const scratch = useScratchDirs();
  let alerts, queries;

  before('render the chart', async () => {
    const command = [paths.helm, 'template', 'it', inCheckout('artifacts/chart'), '--set=monitoring.enabled=true'];
    const objects = loadAll(await runOrThrow([...command, '--show-only=templates/monitoring.yaml'], {}));
    alerts = objects.find(({ kind }) => kind === 'PrometheusRule').spec.groups.flatMap(({ rules }) => rules);
    const { panels } = JSON.parse(objects.find(({ kind }) => kind === 'ConfigMap').data['pizza-apiserver.json']);
    queries = panels.flatMap(({ targets }) => targets.map(({ expr }) => expr));
  });

  async function expectPromtool(args, files, input = undefined) {
    const cwd = scratch();
    for (const [name, content] of Object.entries(files)) writeFileSync(join(cwd, name), dump(content));
    const { code, stdout, stderr } = await new Child([paths.promtool, ...args], { cwd, input }).ended;
    expect(code, stdout + stderr).to.equal(0);
  }

  it('has each alert fire for its own fault alone, and none while all is well', async () => {
    expect(alerts.map(({ alert }) => alert)).to.have.members(Object.keys(CASES).map((name) => `PizzaApiserver${name}`));
    const tests = [undefined, ...Object.keys(CASES)].map((due) => ({
      interval: '1m',
      input_series: Object.entries(CASES).flatMap(([name, all]) =>
        all.map(([metric, labels, well, ill]) => ({
          series: `${metric}{${OURS},${labels}}`,
          values: name === due ? ill : well,
        })),
      ),
      promql_expr_test: [
        {
          expr: 'count by (alertname) (ALERTS{alertstate="firing"})',
          eval_time: '25m',
          exp_samples: due ? [{ labels: `{alertname="PizzaApiserver${due}"}`, value: 1 }] : [],
        },
      ],
    }));
    const files = {
      'rules.yaml': { groups: [{ name: 'all', rules: alerts }] },
      'tests.yaml': { rule_files: ['rules.yaml'], tests },
    };
    await expectPromtool(['test', 'rules', 'tests.yaml'], files);
  });

  it("has a dashboard whose queries are valid, and are about the release's namespace", async () => {
    const rules = queries.map((expr, index) => ({ record: `query${index}`, expr }));
    await expectPromtool(['check', 'rules', 'rules.yaml'], { 'rules.yaml': { groups: [{ name: 'all', rules }] } });
    expect(queries.filter((expr) => !expr.includes('namespace="pizza-apiserver"'))).to.deep.equal([]);
  });

  describe('of a running server', () => {
    useCluster();
    const scrape = async () => (await server.client.request('/metrics')).text;

    it('passes promtool', async () => expectPromtool(['check', 'metrics'], {}, await scrape()));

    it("shows the store's health and latency", async () => {
      expect(await scrape())
        .to.match(/^apiserver_storage_available 1$/m)
        .and.match(/^apiserver_storage_operation_duration_seconds_count\{operation="commit"\} [1-9]/m)
        .and.match(/^apiserver_storage_operation_errors_total\{operation="commit"\} 0$/m);
    });

    it('asks only for metrics that it has', async () => {
      const used = [...alerts.map(({ expr }) => expr), ...queries].flatMap((expr) =>
        expr.replaceAll('_bucket', '').match(/\w+(?=\{)/g),
      );
      const served = (await scrape()).match(/(?<=^# TYPE )\w+/gm);
      // Prometheus makes the first itself, and the others come with --backup-record.
      const others = ['up', 'apiserver_backup_problem', 'apiserver_backup_last_success_timestamp_seconds'];
      expect([...new Set(used.filter((name) => !served.includes(name)))]).to.deep.equal(others);
    });
  });
});
