import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http2';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { expect } from 'chai';
import { dump } from 'js-yaml';
import protobuf from 'protobufjs';
import { inCheckout } from '../../../hack/checkout.js';
import { compile } from '../../../hack/compile.js';
import { readTracingConfiguration } from '../../../src/apiserver/tracing/configuration.js';
import { startControlPlane } from '../../../src/testing/control-plane/control-plane.js';
import { eventually } from '../../../src/testing/control-plane/eventually.js';
import { CONTROL_PLANE_PROGRAMS, progress, usePrograms } from '../support/programs.js';
import { topping, TOPPINGS } from '../support/restaurant.js';
import { useScratchDirs } from '../support/scratch.js';

/** The fields of OTLP's request that say which span is under which. */
const ExportRequest = protobuf
  .parse(
    `syntax = "proto3";
    message Request { repeated OfResource resources = 1; }
    message OfResource { repeated OfScope scopes = 2; }
    message OfScope { repeated Span spans = 2; }
    message Span { bytes trace = 1; bytes id = 2; bytes parent = 4; string name = 5; }`,
  )
  .root.lookupType('Request');
const GRPC_PREFIX_BYTES = 5;

async function startCollector() {
  const spans = [];
  const server = createServer().on('stream', async (stream) => {
    const body = await buffer(stream.on('error', () => undefined).iterator({ destroyOnReturn: false }));
    const { resources } = ExportRequest.toObject(ExportRequest.decode(body.subarray(GRPC_PREFIX_BYTES)), {
      bytes: String,
    });
    spans.push(...resources.flatMap(({ scopes }) => scopes.flatMap((scope) => scope.spans)));
    stream.respond({ ':status': 200, 'content-type': 'application/grpc' }, { waitForTrailers: true });
    stream.on('wantTrailers', () => stream.sendTrailers({ 'grpc-status': '0' })).end(Buffer.alloc(GRPC_PREFIX_BYTES));
  });
  await once(server.on('sessionError', () => undefined).listen(0, '127.0.0.1'), 'listening');
  return { spans, endpoint: `127.0.0.1:${server.address().port}`, close: () => server.close().unref() };
}

describe('tracing', function () {
  this.timeout(180_000);
  usePrograms(...CONTROL_PLANE_PROGRAMS);
  const scratch = useScratchDirs();
  function configuration(fields) {
    const file = join(scratch(), 'tracing.yaml');
    writeFileSync(
      file,
      dump({ apiVersion: 'apiserver.config.k8s.io/v1beta1', kind: 'TracingConfiguration', ...fields }),
    );
    return file;
  }

  it("continues the aggregator's trace, with a span for each step, and starts none of its own", async () => {
    await compile(progress);
    const collector = await startCollector();
    const flag = `--tracing-config-file=${configuration({ endpoint: collector.endpoint })}`;
    const plane = await startControlPlane({ dir: scratch(), kubeApiserverArgs: [flag] });
    try {
      const server = await plane.startServer({
        name: 'traced',
        command: [process.execPath, inCheckout('dist/main.js')],
        startsLater: true,
      });
      await server.restart([flag]);
      const trace = randomBytes(16);
      await plane.client.requestOk(TOPPINGS, { body: topping('untraced', 1) });
      const headers = { traceparent: `00-${trace.toString('hex')}-${randomBytes(8).toString('hex')}-01` };
      await plane.client.requestOk(TOPPINGS, { body: topping('traced', 1), headers });

      const { spans } = collector;
      const own = await eventually(() => {
        const found = spans.filter(({ name }) => name === 'create toppings');
        expect(found.map((span) => span.trace)).to.deep.equal([trace.toString('base64')]);
        expect(
          spans.map(({ id }) => id),
          "the aggregator's span",
        ).to.include(found[0].parent);
        return found[0];
      });
      const steps = spans.filter(({ parent }) => parent === own.id).map(({ name }) => name);
      expect(steps).to.include.members([
        'authentication',
        'authorization',
        'validate ValidatingAdmissionPolicy',
        'commit',
      ]);
    } finally {
      await plane.stop();
      collector.close();
    }
  });

  it('refuses a file with a misspelt field', async () => {
    expect(await readTracingConfiguration(configuration({ endpiont: 'a:1' })).catch(String)).to.include(
      'unknown field "endpiont"',
    );
  });
});
