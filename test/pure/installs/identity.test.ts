import { expect, test } from 'vitest';
import { ServiceProviders } from '../../../src/api/service-provider.ts';
import { Identity } from '../../../src/installs/model/identity.ts';
import { h8 } from '../../../src/landscape/names.ts';

test('long names are cut where openMCP cuts them', () => {
  const named = (length) => new Identity(ServiceProviders, 'x'.repeat(length));
  expect(named(52).metricsService).toBe(`sp-${'x'.repeat(52)}-metrics`);
  expect(named(53).metricsService).toBe(`sp-${'x'.repeat(42)}--${h8(named(53).key)}-metrics`);
  expect(named(51).webhookSecret).toBe(`${'x'.repeat(51)}-webhook-tls`);
  expect(named(52).webhookSecret).toBe(`${'x'.repeat(41)}--${h8(named(52).name)}-webhook-tls`);
});

test.for([
  ['controller', 'sp-a', true],
  ['controller', 'sp-a-metrics', true],
  ['controller', 'openmcp.cloud:sp-a', true],
  ['controller', 'openmcp.cloud:sp-a:clusterrole:system:view', true],
  ['controller', 'openmcp.cloud:sp-a-init', false],
  ['controller', 'openmcp.cloud:sp-ab', false],
  ['controller', 'sp-a-webhook', false],
  ['init-job', 'sp-a-init', true],
  ['init-job', 'sp-a-metrics', false],
])("for the %s of provider a, %s is a name of Berth's: %s", ([component, name, ours]) => {
  expect(new Identity(ServiceProviders, 'a').isNameOf(component, name)).toBe(ours);
});
