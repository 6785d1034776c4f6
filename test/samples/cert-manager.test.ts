import { expect, onTestFinished, test } from 'vitest';
import { startTestPlane } from '../support/control-plane.ts';

test("an API server accepts the manifests under cert-manager's CRDs", async () => {
  const { kubectl, stop } = await startTestPlane();
  onTestFinished(stop);
  const crds = ['certificates', 'issuers'].map(
    (name) => `-f=${process.env.BERTH_SAMPLES}/crds/cert-manager.io_${name}.yaml`,
  );
  expect(await kubectl(['create', ...crds])).toMatchObject({ code: 0 });
  await kubectl(['create', 'namespace', 'berth-system']);
  await kubectl(['wait', '--for=condition=Established', ...crds]);
  const flags = ['--server-side', '--dry-run=server', '--validate=strict'];
  const { stdout, stderr } = await kubectl(['apply', ...flags, '-k', 'manifests']);
  expect(stderr).toBe('');
  expect(stdout.match(/^\w+\.cert-manager\.io\//gm)).toHaveLength(4);
});
